#include "plugins/counters/tailing/station.h"

#include "core/io/fingerprint.h"
#include "core/io/host_name.h"
#include "core/model/json.h"
#include "core/model/text.h"

#include <algorithm>

namespace penstock::counters {
namespace {

Path stationFile(const CounterSettings& settings) {
    return settings.folder / "tailer.json";
}

std::string realPath(const Path& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(path, ignored);
}

std::string madeUpName(const CounterSettings& settings) {
    std::string paths;
    for (const std::string& pattern : settings.entry["logs"].texts()) {
        paths += realPath(settings.projectFolder / pattern) + '\n';
    }
    return fmt::format("{}-{}", hostName(),
                       fingerprint(paths.empty() ? realPath(settings.folder) : paths).substr(0, 6));
}

} // namespace

Result<std::optional<Station>> Station::read(const CounterSettings& settings) {
    const auto text = TRY(readFileIfAny(stationFile(settings)));
    if (!text) {
        return std::nullopt;
    }
    return TRY(readJson(*text, [](const Json& json) {
                   return Station{stringAt(json, "tailer"), Instant(Duration(json.at("since").as_int64())),
                                  json.at("has_counted").as_bool()};
               }).within(stationFile(settings).native()));
}

Result<Station> Station::establish(const CounterSettings& settings, const std::string& tailer) {
    constexpr std::size_t longestName = 100;
    if (tailer.size() > longestName || !std::ranges::all_of(tailer, [](char c) {
            return isLetter(c) || isDigit(c) || std::string_view("_-.").contains(c);
        })) {
        return invalid("{} is not a tailer's name; use at most {} letters, digits, _, - and .",
                       excerpt(tailer), longestName);
    }
    const auto known = TRY(read(settings));
    if (known && (tailer.empty() || tailer == known->tailer)) {
        return *known;
    }
    if (known && known->hasCounted) {
        return invalid(
            "this host has counted {} as the tailer {}, and under another name it would count its logs "
            "again. If {} was copied from another host, remove it",
            settings.name, known->tailer, settings.folder.native());
    }
    Station station{tailer.empty() ? madeUpName(settings) : tailer, currentInstant()};
    TRY(station.save(settings));
    return station;
}

Result<void> Station::save(const CounterSettings& settings) const {
    const JsonObject json{
        {"tailer", tailer}, {"since", since.time_since_epoch().count()}, {"has_counted", hasCounted}};
    return replaceFile(stationFile(settings), toText(json) + "\n", Durability::OnDisk);
}

std::string seatOf(const CounterSettings& settings) {
    return hostName() + ":" + realPath(settings.folder);
}

} // namespace penstock::counters
