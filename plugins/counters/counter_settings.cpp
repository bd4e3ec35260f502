#include "plugins/counters/counter_settings.h"

#include "core/model/enum_names.h"

#include <ranges>

namespace penstock::counters {

using namespace std::chrono_literals;

namespace {

Retention retentionOf(const Setting& setting) {
    return {setting.text == "forever" ? std::nullopt : setting.duration()};
}

} // namespace

Result<CounterSettings> CounterSettings::of(const std::string& name, const ServiceSetup& setup) {
    const Setting& all = setup.file()["counters"];
    if (all.find(name) == nullptr) {
        return fail(Error::Kind::NotFound, "{} is not under `counters` in penstock.yaml{}", excerpt(name),
                    suggestion(name, all.keys()));
    }
    CounterSettings settings;
    settings.name = name;
    settings.zone = setup.zone();
    settings.projectFolder = setup.projectFolder();
    settings.folder = setup.stateFolder() / "counters" / name;
    return settings.asOf(all[name]);
}

CounterSettings CounterSettings::asOf(const Setting& earlier) const {
    CounterSettings settings = *this;
    settings.entry = earlier;
    settings.readEntry();
    return settings;
}

void CounterSettings::readEntry() {
    time = entry["time"].text;
    key = entry["key"].text;
    metric = entry["metric"].textOr("");
    distinct = entry["distinct"].textOr("");
    dimensions = entry["dimensions"].texts();
    sums = entry["sum"].texts();
    windows = {{Window::Minute, {48h}}, {Window::Hour, {14 * 24h}}, {Window::Day, {}}};
    if (entry["windows"]) {
        windows.clear();
        for (const Setting& window : entry["windows"].children) {
            windows[fromName<Window>(window.key).value()] = retentionOf(window);
        }
    }
    archive = entry["archive"] ? std::optional(retentionOf(entry["archive"])) : std::nullopt;
    keepsTop = entry["top"].boolean().value_or(true);
    store = entry["store"].textOr("embedded");
    flushInterval = entry["flush"].duration().value_or(1500ms);
    batchBytes = static_cast<std::size_t>(entry["memory_mib"].integer().value_or(128)) << 20;
    longestLag = entry["max_lag"].duration().value_or(std::max<Duration>(30s, 4 * flushInterval));
}

WindowSet CounterSettings::windowSet() const {
    return std::ranges::fold_left(windows | std::views::keys | std::views::transform(only), 0U,
                                  std::bit_or());
}

Minute CounterSettings::firstKept(Window window, Instant now) const {
    return WindowClock(zone).startOf(window, minuteOf(windows.at(window).oldestKept(now)));
}

Result<Window> CounterSettings::windowForDay(Date day, const Coverage& coverage) const {
    for (const Window window : windows | std::views::keys | std::views::reverse) {
        if (std::max(instantOf(firstKept(window, currentInstant())), coverage.at(window)) <=
            startOfDay(day, zone)) {
            return window;
        }
    }
    return fitForAlerts(
        refuse("no window of {} has been kept for long enough to hold all of {}", name, formatDate(day)));
}

} // namespace penstock::counters
