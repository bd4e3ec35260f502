#include "core/model/enum_names.h"
#include "plugins/counters/queries/answers.h"
#include "plugins/counters/tailing/station.h"

#include <ranges>
#include <set>

namespace penstock::counters {

using namespace std::chrono_literals;

namespace {

Duration lagOf(const Checkpoint& tailer, Instant now) {
    return std::max(now - tailer.completeTo.value_or(tailer.started), 0ms);
}

void addProblems(JsonArray& problems, const Checkpoint& tailer, const CounterSettings& settings,
                 Instant now) {
    const std::string& name = settings.name;
    const auto add = [&](AlertKind kind, const std::string& summary, const std::string& details) {
        problems.push_back(JsonObject{{"alertname", nameOf(kind)},
                                      {"tailer", tailer.tailer},
                                      {"summary", summary},
                                      {"details", details}});
    };
    if (lagOf(tailer, now) > settings.longestLag) {
        add(AlertKind::CounterLag,
            fmt::format("{} is more than {} behind on {}", name, formatDuration(settings.longestLag),
                        tailer.tailer),
            now - tailer.heard > settings.longestLag
                ? fmt::format(
                      "The tailer has stopped. If it is gone for good, run: penstock counters retire {} {}",
                      name, tailer.tailer)
            : tailer.logTrouble.empty() ? "Its logs have more than it has yet been able to count."
                                        : tailer.logTrouble);
    }
    if (now - tailer.badLines.last < 1h) {
        add(AlertKind::EventsSetAside, fmt::format("{} has bad lines on {}", name, tailer.tailer),
            fmt::format("The last was {}. They are kept in .penstock/counters/{}/set-aside.jsonl.",
                        tailer.badLines.cause, name));
    }
    if (now - tailer.lostBytes.last < 24h) {
        add(AlertKind::EventsLost, fmt::format("{} may have lost events on {}", name, tailer.tailer),
            tailer.lostBytes.cause);
    }
    if (now - tailer.lostRows.last < 7 * 24h) {
        add(AlertKind::RowsLost, fmt::format("the store has lost rows of {} from {}", name, tailer.tailer),
            fmt::format(
                "{}. To count the archive again, run on that host: penstock counters rebuild {} --all",
                tailer.lostRows.cause, name));
    }
    if (!tailer.archiveTrouble.empty() && settings.archive) {
        add(AlertKind::ArchiveFailing, fmt::format("{} cannot be archived on {}", name, tailer.tailer),
            "Events wait in the spool meanwhile: " + tailer.archiveTrouble);
    }
}

} // namespace

Result<std::string> answerStatus(Inquiry& inquiry) {
    const CounterSettings& settings = inquiry.settings();
    const Instant now = currentInstant();
    const auto instantJson = [&](std::optional<Instant> instant) {
        return instant ? Json(formatInstant(*instant, settings.zone)) : Json();
    };
    const auto station = TRY(Station::read(settings));
    const auto readings = TRY(inquiry.readSubject());
    std::set<std::string> metrics;
    JsonArray tailers;
    JsonArray problems;
    for (const auto& [tailer, all] : std::views::zip(inquiry.tailers, readings)) {
        metrics.insert_range(tailer.series.metrics());
        tailers.push_back(
            JsonObject{{"name", tailer.tailer},
                       {"local", station && station->tailer == tailer.tailer},
                       {"complete_to", instantJson(tailer.completeTo)},
                       {"heard", instantJson(tailer.heard)},
                       {"lag_seconds", std::chrono::duration<double>(lagOf(tailer, now)).count()},
                       {"events", countIn(all.head.totals, tailer.series)},
                       {"bad_lines", tailer.badLines.count},
                       {"behind_bytes", tailer.behindBytes},
                       {"lost_bytes", tailer.lostBytes.count},
                       {"retired", tailer.isRetired}});
        if (!tailer.isRetired) {
            addProblems(problems, tailer, settings, now);
        }
    }
    JsonArray windows;
    for (const Window window : settings.windows | std::views::keys) {
        windows.emplace_back(nameOf(window));
    }
    return toText(
        JsonObject{{"name", settings.name},
                   {"store", settings.store},
                   {"metrics", JsonArray(metrics.begin(), metrics.end())},
                   {"dimensions", JsonArray(settings.dimensions.begin(), settings.dimensions.end())},
                   {"windows", std::move(windows)},
                   {"complete_to", instantJson(inquiry.completeTo())},
                   {"tailers", std::move(tailers)},
                   {"problems", std::move(problems)}});
}

} // namespace penstock::counters
