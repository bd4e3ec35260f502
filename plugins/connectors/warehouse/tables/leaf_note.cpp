#include "plugins/connectors/warehouse/tables/leaf_note.h"

#include "core/model/run_json.h"

namespace penstock {
namespace {

constexpr std::string_view fileName = "_penstock.json";
constexpr std::int64_t format = 1;

std::optional<LeafNote> noteFromJson(const Json& json) {
    if (json.at("format").as_int64() > format) {
        return std::nullopt;
    }
    LeafNote note{.shape = stringAt(json, "shape"), .rowCount = json.at("rows").as_int64()};
    if (const Json* run = json.as_object().if_contains("run")) {
        note.run = stampFromJson(*run);
    }
    for (const auto& [name, type] : json.at("partition").as_object()) {
        note.partitionColumns.push_back({std::string(name), std::string(type.as_string())});
    }
    return note;
}

} // namespace

Result<std::optional<LeafNote>> LeafNote::read(const Path& folder) {
    const Path path = folder / fileName;
    const auto text = TRY(readFileIfAny(path));
    if (!text) {
        return std::nullopt;
    }
    auto note = TRY(readJson(*text, noteFromJson).within(path.native()));
    if (!note) {
        return invalid("{} was written by a newer version of Penstock; upgrade to use the table",
                       path.string());
    }
    return note;
}

Result<void> LeafNote::write(const Path& folder) const {
    JsonObject json{{"format", format}, {"rows", rowCount}, {"shape", shape}};
    auto& partition = json["partition"].emplace_object();
    for (const auto& [name, type] : partitionColumns) {
        partition[name] = type;
    }
    if (run) {
        json["run"] = toJson(*run);
    }
    return replaceFile(folder / fileName, toText(json) + "\n", Durability::OnDisk);
}

} // namespace penstock
