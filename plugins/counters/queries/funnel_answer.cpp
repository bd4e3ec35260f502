#include "core/io/sleep.h"
#include "core/model/text.h"
#include "plugins/counters/queries/answers.h"
#include "plugins/counters/queries/named_figures.h"

#include <algorithm>
#include <ranges>

namespace penstock::counters {

using namespace std::chrono_literals;

namespace {

// Tailers that keep up are never further apart than this.
Duration slackOf(const CounterSettings& settings) {
    return 2s + 2 * settings.flushInterval;
}

// The windows that some log or tailer has yet to fill. Nothing if none has got ahead of the others.
Result<std::optional<WindowRange>> unfinishedWindows(const Inquiry& inquiry) {
    const CounterSettings& settings = inquiry.settings();
    const Instant complete = inquiry.completeTo().value_or(Instant());
    if (std::ranges::all_of(inquiry.tailers, [&](const Checkpoint& tailer) {
            return tailer.newest <= complete + slackOf(settings);
        })) {
        return std::nullopt;
    }
    const Coverage coverage = coverageOf(inquiry.tailers, settings);
    for (const Window window : settings.windows | std::views::keys) {
        const Minute start = WindowClock(settings.zone).startOf(window, minuteOf(complete));
        if (inquiry.question.range ? window == inquiry.question.range->window
                                   : (start >= settings.firstKept(window, currentInstant()) &&
                                      instantOf(start) >= coverage.at(window)) ||
                                         !inquiry.completeTo()) {
            return WindowRange{window, start};
        }
    }
    return fitForAlerts(
        refuse("a tailer of {} is further behind than its windows are kept, so rates cannot be cut "
               "there; start it, or retire it",
               settings.name));
}

// Nothing if a flush came between the rows.
Result<std::optional<NamedFigures>> readFigures(Inquiry& inquiry,
                                                const std::optional<WindowRange>& unfinished) {
    const auto readings = TRY(inquiry.readSubject());
    auto range = inquiry.question.range;
    if (range && unfinished) {
        range->to = std::min(range->to, unfinished->from);
    }
    const auto found =
        range || unfinished
            ? TRY(readWindows(inquiry.store, readings, range ? *range : *unfinished, Users::Skipped))
            : std::vector<Windows>(readings.size());
    NamedFigures figures;
    for (const auto& [tailer, reading, windows] : std::views::zip(inquiry.tailers, readings, found)) {
        if (!range && windows.areAheadOfHead && reading.head.stamp >= tailer.torn) {
            return std::nullopt;
        }
        figures.add(range ? Figures() : reading.head.totals, tailer.series, inquiry.question);
        figures.add(windows.sum(), tailer.series, inquiry.question, range ? 1 : -1);
    }
    return figures;
}

std::string rateText(Amount count, Amount base) {
    return base > 0 ? fmt::format("{}", static_cast<double>(count) / static_cast<double>(base)) : "null";
}

} // namespace

Result<std::string> answerFunnel(Inquiry& inquiry) {
    const CounterSettings& settings = inquiry.settings();
    const auto unfinished = TRY(unfinishedWindows(inquiry));
    // Until every tailer has a position, nothing is known to be whole.
    auto figures =
        unfinished && !inquiry.completeTo() ? NamedFigures() : TRY(readFigures(inquiry, unfinished));
    for (const Deadline end = deadlineIn(3s); !figures; figures = TRY(readFigures(inquiry, unfinished))) {
        if (deadlineIn(0s) > end) {
            return fail(Error::Kind::Unreachable,
                        "a flush of {} is half done; ask again once its tailer has finished it",
                        settings.name);
        }
        sleepFor(20ms, {});
    }
    auto counts = figures->counts();
    auto steps = inquiry.question.steps.empty() ? settings.entry["funnel"].texts() : inquiry.question.steps;
    if (steps.empty()) {
        steps = keysOf(counts);
        std::ranges::stable_sort(steps, std::greater(),
                                 [&](const std::string& metric) { return counts[metric]; });
    }
    std::vector<std::string> texts;
    for (std::size_t step = 0; step < steps.size(); ++step) {
        const Amount count = counts[steps[step]];
        texts.push_back(ObjectText()
                            .put("metric", stringText(steps[step]))
                            .put("count", fmt::format("{}", count))
                            .put("rate", rateText(count, step > 0 ? counts[steps[step - 1]] : 0))
                            .put("overall", rateText(count, counts[steps.front()]))
                            .text());
    }
    auto end = unfinished && inquiry.completeTo() ? instantOf(unfinished->from) : inquiry.completeTo();
    if (const auto& range = inquiry.question.range) {
        end = std::min(end, std::optional(instantOf(range->to)));
    }
    ObjectText answer = inquiry.beginAnswer();
    answer.put("steps", "[" + join(texts, ",") + "]").put("to", instantText(end, settings.zone));
    return inquiry.endAnswer(answer);
}

} // namespace penstock::counters
