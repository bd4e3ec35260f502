#include "plugins/counters/events/collector.h"

#include "core/model/text.h"

#include <ranges>

namespace penstock::counters {

Collector::Collector(const CounterSettings& settings, SeriesList& series, Instant now, Spool* spool,
                     SetAside* setAside)
    : m_settings(settings),
      m_series(series),
      m_began(now),
      m_spool(spool),
      m_setAside(setAside),
      m_parser(settings),
      m_batch(settings, now) {}

Result<std::optional<Instant>> Collector::take(const Chunk& chunk) {
    m_parser.beginFile(chunk.beginning);
    Spool* const spool = chunk.isArchived ? nullptr : m_spool;
    std::optional<Instant> last;
    for (std::string_view rest = chunk.text; !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        const bool isFaulty =
            !chunk.firstLineFault.empty() && line.data() == chunk.text.data() && !trimmed(line).empty();
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        const auto event = isFaulty ? invalid("{}", chunk.firstLineFault) : takeLine(line);
        if (!event && m_setAside != nullptr) {
            m_setAside->add(chunk, line, event.error().message);
        } else if (event && *event != nullptr) {
            last = (*event)->time;
            m_newest = std::max(m_newest, *last);
            if (spool != nullptr) {
                spool->add(**event, m_parser.json());
            }
        }
    }
    if (m_setAside != nullptr) {
        m_setAside->write();
    }
    TRY(spool != nullptr ? spool->write() : Result<void>());
    return last;
}

Result<const Event*> Collector::takeLine(std::string_view line) {
    auto event = m_parser.parse(line, m_began + furthestAhead);
    if (event && *event != nullptr) {
        const auto* series = seriesOf(**event);
        if (series == nullptr) {
            return invalid("it would pass the limit of {} combinations of metric, dimensions and sum, which "
                           "only a rebuild with --all or a new counter frees",
                           grouped(SeriesList::most));
        }
        m_batch.add(**event, *series);
    }
    return event;
}

const std::vector<SeriesId>* Collector::seriesOf(const Event& event) {
    std::string_view label = event.metric;
    if (!event.dimensions.empty() || !event.amounts.empty()) {
        m_label.clear();
        for (const auto& amount : event.amounts) {
            m_label += amount ? '+' : '-';
        }
        // No UTF-8 has this byte.
        for (const std::string_view value : event.dimensions) {
            m_label.append(value).push_back('\xFF');
        }
        label = m_label.append(event.metric);
    }
    if (const auto known = m_known.find(label); known != m_known.end()) {
        return &known->second;
    }
    std::vector<Series> wanted{{std::string(event.metric)}};
    for (const auto& [name, value] : std::views::zip(m_settings.dimensions, event.dimensions)) {
        if (!value.empty()) {
            wanted.front().dimensions.emplace(name, value);
        }
    }
    for (const auto& [name, amount] : std::views::zip(m_settings.sums, event.amounts)) {
        if (amount) {
            wanted.push_back({wanted.front().metric, wanted.front().dimensions, name});
        }
    }
    auto ids = m_series.idsOf(wanted);
    return ids ? &m_known.emplace(label, std::move(*ids)).first->second : nullptr;
}

} // namespace penstock::counters
