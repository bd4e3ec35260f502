#pragma once

#include "core/model/enum_names.h"
#include "core/model/quality.h"

#include <cstdint>
#include <functional>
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
    /// What alerts say in place of `message`, where that may quote a row.
    std::string redacted{};
    /// For the history of its check, and not kept with the task.
    std::optional<CheckDay> measured{};

    /// Hands over each text that may quote an error or a value, but for the outputs.
    void rewriteTexts(const std::function<void(std::string&)>& rewrite);
};

struct AttemptResult {
    Outcome outcome = Outcome::Failed;
    TaskReport report{};
};

} // namespace penstock
