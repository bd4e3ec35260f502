#pragma once

#include "plugins/counters/archive/spool.h"
#include "plugins/counters/events/event_batch.h"
#include "plugins/counters/events/set_aside.h"

namespace penstock::counters {

/// Gathers the events of chunks into one batch. The same chunks, settings and `now` always give the same.
class Collector {
public:
    /// All must outlive it. There is no spool without an archive, and a replay has nothing to set aside.
    Collector(const CounterSettings& settings, SeriesList& series, Instant now, Spool* spool,
              SetAside* setAside);

    /// A ChunkTaker.
    Result<std::optional<Instant>> take(const Chunk& chunk);

    Instant began() const { return m_began; }
    Instant newest() const { return m_newest; }
    EventBatch& batch() { return m_batch; }

private:
    struct TextHash {
        using is_transparent = void; // NOLINT(readability-identifier-naming)
        std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
    };

    Result<const Event*> takeLine(std::string_view line);
    const std::vector<SeriesId>* seriesOf(const Event& event);

    const CounterSettings& m_settings;
    SeriesList& m_series;
    Instant m_began;
    Instant m_newest;
    Spool* m_spool;
    SetAside* m_setAside;
    EventParser m_parser;
    EventBatch m_batch;
    /// By all that decides an event's series.
    std::unordered_map<std::string, std::vector<SeriesId>, TextHash, std::equal_to<>> m_known;
    std::string m_label;
};

} // namespace penstock::counters
