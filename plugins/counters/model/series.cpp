#include "plugins/counters/model/series.h"

#include "core/model/json_fields.h"

namespace penstock::counters {

std::optional<SeriesId> SeriesList::findMetric(const std::string& metric) const {
    const auto found = m_metrics.find(metric);
    return found != m_metrics.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<std::string> SeriesList::metrics() const {
    return keysOf(m_metrics);
}

std::optional<std::vector<SeriesId>> SeriesList::idsOf(std::span<const Series> wanted) {
    if (size() + std::ranges::count_if(wanted, [&](const Series& one) { return !m_ids.contains(one); }) >
        most) {
        return std::nullopt;
    }
    std::vector<SeriesId> ids;
    for (const Series& series : wanted) {
        const auto [entry, isNew] = m_ids.try_emplace(series, static_cast<SeriesId>(size()));
        if (isNew) {
            m_series.push_back(series);
            m_metricOf.push_back(m_metrics.try_emplace(series.metric, entry->second).first->second);
        }
        ids.push_back(entry->second);
    }
    return ids;
}

JsonArray SeriesList::toJson() const {
    JsonArray list;
    for (const Series& series : m_series) {
        JsonObject json{{"metric", series.metric}};
        putIfSet(json, "sum", series.summed);
        for (const auto& [name, value] : series.dimensions) {
            json.emplace("by", JsonObject()).first->value().get_object()[name] = value;
        }
        list.push_back(std::move(json));
    }
    return list;
}

SeriesList SeriesList::fromJson(const Json& json) {
    SeriesList list;
    for (const Json& entry : json.as_array()) {
        Series series{.metric = stringAt(entry, "metric"), .summed = stringOrEmpty(entry, "sum")};
        if (const Json* dimensions = entry.as_object().if_contains("by")) {
            for (const auto& [name, value] : dimensions->as_object()) {
                series.dimensions.emplace(name, value.as_string());
            }
        }
        list.idsOf({&series, 1});
    }
    return list;
}

} // namespace penstock::counters
