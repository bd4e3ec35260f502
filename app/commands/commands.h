#pragma once

#include "core/project/layout.h"

// One function for each command. It prints the command's results; the kind of its error decides the exit
// status.
namespace penstock {

/// `--date` and `--param`, as typed.
struct DateAndParams {
    std::optional<std::string> date;
    std::vector<std::string> params;

    Result<std::optional<Date>> parsedDate() const;
    Result<Params> parsedParams() const;
};

struct InitOptions {
    std::string example = "starter";
};
Result<void> initCommand(const ProjectLayout& layout, const InitOptions& options);

struct ValidateOptions {
    bool json = false;
};
Result<void> validateCommand(const ProjectLayout& layout, const ValidateOptions& options);

struct RunOptions {
    std::string pipeline;
    DateAndParams given;
    std::vector<std::string> allow;
    bool json = false;
};
/// A run that does not succeed has been reported, so its error has no message.
Result<void> runCommand(const ProjectLayout& layout, const RunOptions& options);

struct QueryOptions {
    std::string sql;
    std::string connection = "warehouse";
    std::string format = "table";
    DateAndParams given;
};
Result<void> queryCommand(const ProjectLayout& layout, const QueryOptions& options);

struct GetOptions {
    std::string table;
    std::string key;
    std::vector<std::string> columns;
};
Result<void> getCommand(const ProjectLayout& layout, const GetOptions& options);

struct StatusOptions {
    std::string pipeline;
    bool json = false;
};
Result<void> statusCommand(const ProjectLayout& layout, const StatusOptions& options);

struct RunsOptions {
    std::string pipeline;
    std::int64_t limit = 20;
    bool json = false;
};
Result<void> runsCommand(const ProjectLayout& layout, const RunsOptions& options);

struct LogsOptions {
    std::string pipeline;
    std::string task;
    RunId run = 0;   ///< 0 for the newest.
    int attempt = 0; ///< 0 for all.
    bool follow = false;
};
Result<void> logsCommand(const ProjectLayout& layout, const LogsOptions& options);

} // namespace penstock
