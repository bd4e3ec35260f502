#include "core/model/enum_names.h"
#include "plugins/counters/queries/answers.h"
#include "plugins/counters/queries/named_figures.h"

#include <ranges>

namespace penstock::counters {
namespace {

struct Sum {
    NamedFigures figures;
    Sketch users;
};

} // namespace

Result<std::string> answerGet(Inquiry& inquiry) {
    const CounterSettings& settings = inquiry.settings();
    const auto readings = TRY(inquiry.readSubject());
    const Question& question = inquiry.question;
    // Users are not kept by dimension.
    const bool hasUsers = !settings.distinct.empty() && question.where.empty();
    const auto found = question.range ? TRY(readWindows(inquiry.store, readings, *question.range,
                                                        hasUsers ? Users::Read : Users::Skipped))
                                      : std::vector<Windows>(readings.size());
    Sum whole;
    std::map<Minute, Sum> windows;
    for (const auto& [tailer, reading, own] : std::views::zip(inquiry.tailers, readings, found)) {
        for (const auto& [start, tally] : own.tallies) {
            if (Sum* sum = question.hasWindow ? &windows[start] : nullptr) {
                sum->figures.add(tally.figures, tailer.series, question);
                sum->users.add(tally.users);
            }
            if (question.hasTimes) {
                whole.figures.add(tally.figures, tailer.series, question);
                whole.users.add(tally.users);
            }
        }
        if (!question.hasTimes) {
            whole.figures.add(reading.head.totals, tailer.series, question);
            whole.users.add(hasUsers && reading.row ? TRY(readAllTimeUsers(inquiry.store, reading))
                                                    : Sketch());
        }
    }

    std::vector<std::string> series;
    for (const auto& [start, sum] : windows) {
        ObjectText point;
        point.put("start", instantText(instantOf(start), settings.zone));
        sum.figures.putInto(point, settings, question.by.has_value());
        if (hasUsers) {
            point.put("distinct", std::to_string(sum.users.count()));
        }
        if (!sum.figures.counts().empty()) {
            series.push_back(point.text());
        }
    }
    ObjectText answer = inquiry.beginAnswer();
    whole.figures.putInto(answer, settings, question.by.has_value());
    answer.put("distinct", hasUsers ? std::to_string(whole.users.count()) : "null");
    if (hasUsers) {
        answer.put("distinct_error", fmt::format("{}", whole.users.isExact() ? 0 : Sketch::error));
    }
    if (question.range) {
        answer.put("window", stringText(nameOf(question.range->window)));
    }
    if (question.hasTimes) {
        answer.put("from", instantText(instantOf(question.range->from), settings.zone));
    }
    answer.put("series", "[" + join(series, ",") + "]");
    return inquiry.endAnswer(answer);
}

} // namespace penstock::counters
