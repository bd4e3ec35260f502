#include "plugins/counters/queries/named_figures.h"

namespace penstock::counters {

void NamedFigures::add(const Figures& figures, const SeriesList& series, const Question& question, int sign) {
    for (const auto& [id, amount] : figures) {
        if (id >= series.size() || !question.admits(series[id])) {
            continue;
        }
        add(series[id], sign * amount);
        if (question.by) {
            auto& part = m_byValue[std::string(series[id].valueOf(*question.by))];
            part = part ? std::move(part) : std::make_unique<NamedFigures>();
            part->add(series[id], sign * amount);
        }
    }
}

void NamedFigures::add(const Series& series, Amount amount) {
    (series.summed.empty() ? m_counts : m_sums[series.summed])[series.metric] += amount;
}

void NamedFigures::putInto(ObjectText& answer, const CounterSettings& settings, bool hasBy) const {
    ObjectText totals;
    for (const auto& [metric, count] : m_counts) {
        totals.put(metric, fmt::format("{}", count));
    }
    answer.put("totals", totals.text());
    if (!settings.sums.empty()) {
        ObjectText fields;
        for (const std::string& field : settings.sums) {
            ObjectText sums;
            for (const auto& [metric, sum] :
                 m_sums.contains(field) ? m_sums.at(field) : std::map<std::string, Amount>()) {
                sums.put(metric, sumText(sum));
            }
            fields.put(field, sums.text());
        }
        answer.put("sums", fields.text());
    }
    if (hasBy) {
        ObjectText values;
        for (const auto& [value, part] : m_byValue) {
            ObjectText figures;
            part->putInto(figures, settings, false);
            values.put(value, figures.text());
        }
        answer.put("by", values.text());
    }
}

} // namespace penstock::counters
