#pragma once

#include "core/model/json.h"

#include <map>
#include <optional>
#include <span>

namespace penstock::counters {

/// What one figure measures.
struct Series {
    std::string metric;
    std::map<std::string, std::string, std::less<>> dimensions{};
    std::string summed{}; ///< The field that is added up; empty for a count.

    /// Empty where events lacked it.
    std::string_view valueOf(std::string_view dimension) const {
        const auto found = dimensions.find(dimension);
        return found != dimensions.end() ? std::string_view(found->second) : "";
    }

    auto operator<=>(const Series&) const = default;
};

/// A place in one tailer's SeriesList. Rows hold these in place of names.
using SeriesId = std::uint16_t;

/// All the series that a tailer has met. It only grows, so an id keeps its meaning.
class SeriesList {
public:
    static constexpr std::size_t most = 20'000;

    std::size_t size() const { return m_series.size(); }
    const Series& operator[](SeriesId id) const { return m_series[id]; }
    /// The first series of the same metric, which stands for the metric.
    SeriesId metricOf(SeriesId id) const { return m_metricOf[id]; }
    std::optional<SeriesId> findMetric(const std::string& metric) const;
    std::vector<std::string> metrics() const;

    /// The ids of all of `wanted`, which are added if need be. Nothing if there is no room for them all.
    std::optional<std::vector<SeriesId>> idsOf(std::span<const Series> wanted);

    JsonArray toJson() const;
    /// Throws on a wrong shape.
    static SeriesList fromJson(const Json& json);

private:
    std::vector<Series> m_series;
    std::vector<SeriesId> m_metricOf;
    std::map<Series, SeriesId> m_ids;
    std::map<std::string, SeriesId> m_metrics;
};

} // namespace penstock::counters
