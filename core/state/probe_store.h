#pragma once

#include "core/io/sqlite.h"
#include "core/model/alert.h"

namespace penstock {

/// What a probe found at one time.
struct ProbeSample {
    Instant time{};
    std::string problem{}; ///< Empty if all was well.
    Figures figures{};
};

struct ProbeRecord {
    std::int64_t failures = 0; ///< In a row.
    std::string memory{};      ///< What its next look starts from.
};

class ProbeStore {
public:
    explicit ProbeStore(Sqlite& database) : m_database(database) {}

    Result<ProbeRecord> record(std::string_view probe);
    Result<void> save(std::string_view probe, const ProbeRecord& record, const ProbeSample& sample);
    /// Newest first.
    Result<std::vector<ProbeSample>> samples(std::string_view probe, Instant before, std::int64_t limit);
    /// Deletes some of the samples from before `time`. Gives how many.
    Result<std::int64_t> dropBefore(Instant time, std::int64_t most);

private:
    Sqlite& m_database;
};

} // namespace penstock
