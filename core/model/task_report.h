#pragma once

#include "core/model/enum_names.h"

#include <cstdint>
#include <map>

namespace penstock {

/// How one attempt ended.
enum class Outcome {
    Succeeded,
    Failed,
    Refused, ///< By a gate or a guard: trying again would change nothing.
    Skipped,
    Cancelled,
    TimedOut,
    Lost, ///< Its process vanished without a word.
};
constexpr auto namesOf(Outcome /*tag*/) {
    return std::to_array<std::string_view>(
        {"succeeded", "failed", "refused", "skipped", "cancelled", "timed_out", "lost"});
}

enum class Verdict { Pass, Warn, Fail, NoData, Error };
constexpr auto namesOf(Verdict /*tag*/) {
    return std::to_array<std::string_view>({"pass", "warn", "fail", "no_data", "error"});
}

struct RuleResult {
    std::string rule;
    std::string column{}; ///< Empty for a rule about the whole table.
    Verdict verdict = Verdict::Error;
    std::optional<std::int64_t> rows{};
    std::optional<std::int64_t> bad{};
    std::string message{}; ///< The measured value against the limit.
};

struct TransferCounts {
    std::int64_t read = 0;
    std::int64_t written = 0;
    std::int64_t deleted = 0;
    std::int64_t unchanged = 0;
    std::int64_t rejected = 0;
};

/// The contents of a table at one moment. Equal ids mean equal contents.
struct TableVersion {
    std::string connection;
    std::string table;
    std::string id;

    bool operator==(const TableVersion&) const = default;
};

/// What a task has to say beyond its outcome.
struct TaskReport {
    std::string message{}; ///< Why it did not succeed, or a summary if it did.
    std::vector<RuleResult> rules{};
    std::optional<TransferCounts> transfer{};
    std::vector<TableVersion> checked{}; ///< Versions that its check read. Its success approves them.
    std::vector<TableVersion> written{}; ///< Versions that it made.
    std::map<std::string, std::string, std::less<>> outputs{};
};

struct AttemptResult {
    Outcome outcome = Outcome::Failed;
    TaskReport report{};
};

} // namespace penstock
