#pragma once

#include "app/client/client.h"
#include "core/project/template.h"

#include <span>

// One function for each command. It prints the command's results; the kind of its error decides the exit
// status. An error without a message has been reported already.

namespace penstock {

/// `--date`, `--param`, `--allow` and `--full`, as typed.
struct RunArguments {
    std::optional<std::string> date;
    std::vector<std::string> params;
    std::vector<std::string> allow;
    bool isFull = false;

    Result<std::optional<Date>> parsedDate() const;
    Result<Params> parsedParams() const;
    /// For a command that belongs to no pipeline: the date, by default today, and the parameters.
    Result<TemplateValues> templateValues(const TimeZone& zone) const;
    /// As the control API takes them.
    Result<JsonObject> toBody() const;
};

/// What any command may have been given. Each reads the part that its entry in the command line fills in.
struct Options {
    Target target;
    bool json = false;

    std::string pipeline;
    std::string task;
    RunId run = 0;
    RunArguments given;
    std::int64_t limit = 0; ///< 0 for the command's default.

    std::string example = "starter";
    std::string path;

    std::string sql;
    std::string connection = "warehouse";
    std::string format = "table";
    std::string table;
    std::string key;
    std::vector<std::string> columns;

    bool needsPaging = false;
    bool needsLowLatency = false;

    Params transfer; ///< Settings of a transfer task, by their names there.

    int attempt = 0; ///< 0 for all.
    bool follow = false;
    std::string after;

    std::string from;
    std::string to;
    std::string only = "all";
    int parallel = 0;
    bool isDryRun = false;
    std::optional<bool> waits;
    std::int64_t backfill = 0;
    std::string state;
    std::string reason;

    std::string name;
    std::string role;
    std::vector<std::string> reads;
    std::vector<std::string> writes;
    std::string listen;
    pid_t supervisor = 0;
    bool isNullIfMissing = false;

    std::string where;
    std::string group;
    std::string metric;
    bool replays = false;
    std::vector<std::string> rules;
    std::optional<DayMark> dayMark;

    std::vector<std::int64_t> ids;
    bool all = false;
    std::vector<std::string> matchers;
    std::string length;

    Params question; ///< For a counter, by the names that it takes.
    std::string tailer;
    bool untilIdle = false;

    std::int64_t limitOr(std::int64_t fallback) const { return limit != 0 ? limit : fallback; }
};

using CommandFunction = Result<void>(const Options&);

// project/
CommandFunction initCommand, validateCommand, doctorCommand, schemasCommand, backupCommand, addTokenCommand,
    listTokensCommand, revokeTokenCommand;
// data/
CommandFunction queryCommand, getCommand, adviseCommand, transferCommand, vouchCommand;
// counters/
CommandFunction runCounterCommand, getCountsCommand, topKeysCommand, funnelCommand, counterStatusCommand,
    rebuildCounterCommand, retireTailerCommand;
// quality/
CommandFunction checkCommand, profileCommand, qualityCommand;
// alerts/
CommandFunction alertsCommand, showAlertCommand, ackCommand, resolveAlertsCommand, channelsCommand,
    testChannelCommand, silenceCommand, probesCommand;
// reports/
CommandFunction statusCommand, runsCommand, logsCommand, nextCommand, skippedCommand, auditCommand;
// actions/
CommandFunction runCommand, triggerCommand, backfillCommand, retryCommand, markCommand, cancelCommand,
    pauseCommand, resumeCommand;

} // namespace penstock
