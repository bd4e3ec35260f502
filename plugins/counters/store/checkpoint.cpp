#include "plugins/counters/store/checkpoint.h"

#include "core/data/stored_row.h"
#include "core/model/json_fields.h"

namespace penstock::counters {
namespace {

constexpr const char* rosterKey = "tailers";
constexpr std::string_view column = "v1";

// Stores keep only text in a row's columns.
std::string rowHolding(const Json& json) {
    return rowOf(std::array{Cell{std::string(column), toText(json)}});
}

template <typename Read>
auto readHeld(const std::string& row, Read read) -> Result<std::invoke_result_t<Read, const Json&>> {
    auto held = readJson(stringOrEmpty(parseJson(row).value_or(Json()), column), read);
    return held ? std::move(held) : damagedRow();
}

std::int64_t ticks(Instant instant) {
    return instant.time_since_epoch().count();
}

Instant instantFrom(const Json& json) {
    return Instant(Duration(json.as_int64()));
}

JsonArray toJson(const Mishap& mishap) {
    return {mishap.count, ticks(mishap.last), mishap.cause};
}

Mishap mishapFrom(const Json& json) {
    return {json.at(0).as_int64(), instantFrom(json.at(1)), std::string(json.at(2).as_string())};
}

Checkpoint checkpointFrom(const Json& json) {
    Checkpoint checkpoint{.tailer = stringAt(json, "tailer"),
                          .part = stringAt(json, "part"),
                          .zone = stringAt(json, "zone"),
                          .generation = json.at("generation").as_int64(),
                          .holder = stringAt(json, "holder"),
                          .seat = stringAt(json, "seat"),
                          .flush = json.at("flush").as_int64(),
                          .torn = json.at("torn").as_int64(),
                          .logs = logRecordsFromJson(json.at("logs")),
                          .series = SeriesList::fromJson(json.at("series")),
                          .hasWholeTop = json.at("whole_top").as_bool(),
                          .newest = instantFrom(json.at("newest")),
                          .started = instantFrom(json.at("started")),
                          .heard = instantFrom(json.at("heard")),
                          .isRetired = json.at("retired").as_bool(),
                          .behindBytes = json.at("behind_bytes").as_int64(),
                          .badLines = mishapFrom(json.at("bad_lines")),
                          .lostBytes = mishapFrom(json.at("lost_bytes")),
                          .lostRows = mishapFrom(json.at("lost_rows")),
                          .logTrouble = stringAt(json, "log_trouble"),
                          .archiveTrouble = stringAt(json, "archive_trouble")};
    for (const auto& [name, kept] : json.at("windows").as_object()) {
        const auto length =
            kept.at(0).is_null() ? std::nullopt : std::optional(Duration(kept.at(0).as_int64()));
        checkpoint.windows[fromName<Window>(name).value()] = {{length}, instantFrom(kept.at(1))};
    }
    const JsonObject& fields = json.as_object();
    if (const Json* intent = fields.if_contains("intent")) {
        checkpoint.intent = {instantFrom(intent->at("began")), settingFromJson(intent->at("settings")),
                             intent->at("size").as_int64()};
    }
    if (fields.contains("clearing")) {
        checkpoint.clearing = parseDate(stringAt(json, "clearing")).value();
    }
    if (const Json* completeTo = fields.if_contains("complete_to")) {
        checkpoint.completeTo = instantFrom(*completeTo);
    }
    return checkpoint;
}

Result<std::vector<std::string>> parseRoster(const StoredRow& row) {
    return row ? readHeld(*row, [](const Json& json) { return settingFromJson(json).texts(); })
               : std::vector<std::string>();
}

} // namespace

void Checkpoint::keepWindowsOf(const CounterSettings& settings) {
    const Coverage coverage = coverageOf({this, 1}, settings);
    windows.clear();
    for (const auto& [window, retention] : settings.windows) {
        windows[window] = {retention, coverage.at(window)};
    }
}

Coverage coverageOf(std::span<const Checkpoint> tailers, const CounterSettings& settings) {
    const auto lengthOf = [](const Retention& retention) {
        return retention.length.value_or(Duration::max());
    };
    Coverage coverage;
    for (const auto& [window, retention] : settings.windows) {
        Instant& since = coverage[window];
        for (const Checkpoint& tailer : tailers) {
            // What was written before a retention was raised still expires by the old one.
            const auto kept = tailer.windows.find(window);
            const bool goesOn =
                kept != tailer.windows.end() && lengthOf(kept->second.retention) >= lengthOf(retention);
            since = std::max(since, goesOn                     ? kept->second.since
                                    : tailer.series.size() > 0 ? currentInstant()
                                                               : Instant());
        }
    }
    return coverage;
}

Result<void> checkZones(std::span<const Checkpoint> tailers, const CounterSettings& settings) {
    for (const Checkpoint& tailer : tailers) {
        if (tailer.zone != settings.zone.name()) {
            return fitForAlerts(
                invalid("{0} has been counted in the zone {1} by the tailer {2}, and this project is in {3}. "
                        "Give every host the same `timezone`; to change it, run on each: penstock counters "
                        "rebuild {0} --all",
                        settings.name, tailer.zone, tailer.tailer, settings.zone.name()));
        }
    }
    return {};
}

std::string newPart() {
    return uniqueName().substr(8);
}

std::string checkpointKey(std::string_view tailer) {
    return fmt::format("tailer:{}", tailer);
}

std::string toRow(const Checkpoint& checkpoint) {
    JsonObject json{{"tailer", checkpoint.tailer},
                    {"part", checkpoint.part},
                    {"zone", checkpoint.zone},
                    {"generation", checkpoint.generation},
                    {"holder", checkpoint.holder},
                    {"seat", checkpoint.seat},
                    {"flush", checkpoint.flush},
                    {"torn", checkpoint.torn},
                    {"whole_top", checkpoint.hasWholeTop},
                    {"newest", ticks(checkpoint.newest)},
                    {"started", ticks(checkpoint.started)},
                    {"heard", ticks(checkpoint.heard)},
                    {"retired", checkpoint.isRetired},
                    {"behind_bytes", checkpoint.behindBytes},
                    {"bad_lines", toJson(checkpoint.badLines)},
                    {"lost_bytes", toJson(checkpoint.lostBytes)},
                    {"lost_rows", toJson(checkpoint.lostRows)},
                    {"log_trouble", checkpoint.logTrouble},
                    {"archive_trouble", checkpoint.archiveTrouble}};
    JsonObject& windows = json["windows"].emplace_object();
    for (const auto& [window, kept] : checkpoint.windows) {
        const auto& length = kept.retention.length;
        windows[nameOf(window)] = JsonArray{length ? Json(length->count()) : Json(), ticks(kept.since)};
    }
    json["logs"] = toJson(checkpoint.logs);
    json["series"] = checkpoint.series.toJson();
    if (const auto& intent = checkpoint.intent) {
        json["intent"] = JsonObject{{"began", ticks(intent->began)},
                                    {"settings", penstock::toJson(intent->entry)},
                                    {"size", intent->size}};
    }
    putIfSet(json, "clearing", checkpoint.clearing.transform(formatDate));
    putIfSet(json, "complete_to", checkpoint.completeTo.transform(ticks));
    return rowHolding(std::move(json));
}

Result<Checkpoint> parseCheckpoint(const std::string& row) {
    return readHeld(row, checkpointFrom);
}

Result<void> enrol(CounterStore& store, const std::string& tailer) {
    const StoredRow row = TRY(store.getOne(Family::Extra, rosterKey));
    auto names = TRY(parseRoster(row));
    if (std::ranges::contains(names, tailer)) {
        return {};
    }
    names.insert(std::ranges::lower_bound(names, tailer), tailer);
    TRY(store.swap(Family::Extra, {{rosterKey, row, rowHolding(JsonArray(names.begin(), names.end()))}}));
    return store.settle(Family::Extra);
}

Result<std::vector<Checkpoint>> readCheckpoints(CounterStore& store) {
    auto keys = TRY(parseRoster(TRY(store.getOne(Family::Extra, rosterKey))));
    std::ranges::transform(keys, keys.begin(), checkpointKey);
    std::vector<Checkpoint> checkpoints;
    for (const StoredRow& row : TRY(store.get(Family::Extra, std::move(keys)))) {
        if (row) {
            checkpoints.push_back(TRY(parseCheckpoint(*row)));
        }
    }
    return checkpoints;
}

} // namespace penstock::counters
