#include "plugins/counters/archive/spool_state.h"

namespace penstock::counters {
namespace {

constexpr std::int64_t format = 1;

Result<SpoolState> stateFrom(const Json& json) {
    if (json.at("format") != format) {
        return invalid("it was written by a newer version of Penstock");
    }
    SpoolState state{stringAt(json, "batch"), logRecordsFromJson(json.at("logs"))};
    for (const auto& [name, bytes] : json.at("sizes").as_object()) {
        state.sizes[name] = bytes.as_int64();
    }
    return state;
}

} // namespace

Result<SpoolState> SpoolState::read(const Path& file) {
    if (!pathExists(file)) {
        return SpoolState();
    }
    return TRY(readJson(TRY(readFile(file)), stateFrom).within(file.native())).within(file.native());
}

Result<void> SpoolState::write(const Path& file) const {
    JsonObject json{{"format", format}, {"batch", batch}};
    JsonObject& files = json["sizes"].emplace_object();
    for (const auto& [name, bytes] : sizes) {
        files[name] = bytes;
    }
    json["logs"] = toJson(logs);
    return replaceFile(file, toText(json), Durability::OnDisk);
}

Path currentStateFile(const CounterSettings& settings) {
    return settings.folder / "spool.json";
}

Path archivedStateFile(const CounterSettings& settings, const std::string& tailer) {
    return settings.warehouseFolder() / ".counters" / settings.name / (tailer + ".json");
}

} // namespace penstock::counters
