#pragma once

#include "core/io/sqlite.h"
#include "core/model/time.h"

#include <map>
#include <optional>
#include <vector>

namespace penstock {

/// What is remembered of a pipeline apart from its runs.
struct PipelineRecord {
    bool isPaused = false;
    /// Every slot up to here has a run or is recorded as skipped. Nothing until a daemon has seen a schedule.
    std::optional<Instant> cursor{};
    std::string definition{}; ///< The last without mistakes.
    std::optional<Instant> removed{};

    bool operator==(const PipelineRecord&) const = default;
};

/// Slots in a row that got no run.
struct SkippedSlots {
    std::int64_t id = 0;
    Instant first;
    Instant last;
    std::optional<std::int64_t> count; ///< Nothing if there were too many to count.
    std::string reason;
};

/// A pipeline's file, and the settings that it was read with, each as stored text under its fingerprint.
struct StoredDefinition {
    std::string id;
    std::string file;
    std::string settingsId;
    std::string settings;
};

class PipelineStore {
public:
    explicit PipelineStore(Sqlite& database) : m_database(database) {}

    Result<std::map<std::string, PipelineRecord>> all();
    Result<void> save(std::string_view name, const PipelineRecord& record);

    Result<void> addSkipped(std::string_view pipeline, const SkippedSlots& slots);
    /// Newest first.
    Result<std::vector<SkippedSlots>> skipped(std::string_view pipeline, std::int64_t before,
                                              std::int64_t limit);

    Result<bool> hasDefinition(std::string_view id);
    Result<void> addDefinition(const StoredDefinition& definition);
    Result<StoredDefinition> definition(const std::string& id);

    /// Deletes skipped slots before `time`, and the definitions and backfills that nothing refers to.
    Result<void> dropUnused(Instant time);

private:
    Sqlite& m_database;
};

} // namespace penstock
