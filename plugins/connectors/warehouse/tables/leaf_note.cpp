#include "plugins/connectors/warehouse/tables/leaf_note.h"

#include "core/model/run_json.h"

namespace penstock {
namespace {

constexpr std::string_view fileName = "_penstock.json";
constexpr std::int64_t format = 1;

Json columnToJson(const StoredColumn& column) {
    JsonObject json{{"name", column.name}, {"type", column.type}};
    if (const auto& range = column.range) {
        json["range"] = JsonObject{{"empty", range->isEmpty},
                                   {"digits", range->wholeDigits},
                                   {"scale", range->scale},
                                   {"fits_finest", range->fitsFinest}};
    }
    return json;
}

StoredColumn columnFromJson(const Json& json) {
    StoredColumn column{stringAt(json, "name"), stringAt(json, "type")};
    if (const Json* range = json.as_object().if_contains("range")) {
        column.range = ValueRange{range->at("empty").as_bool(), range->at("digits").to_number<int>(),
                                  range->at("scale").to_number<int>(), range->at("fits_finest").as_bool()};
    }
    return column;
}

std::optional<LeafNote> noteFromJson(const Json& json) {
    if (json.at("format").as_int64() > format) {
        return std::nullopt;
    }
    LeafNote note{.file = stringAt(json, "file"), .rowCount = json.at("rows").as_int64()};
    for (const Json& column : json.at("columns").as_array()) {
        note.columns.push_back(columnFromJson(column));
    }
    for (const Json& name : json.at("order").as_array()) {
        note.order.emplace_back(name.as_string());
    }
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
    JsonObject json{{"format", format}, {"rows", rowCount}, {"file", file}};
    json["order"] = JsonArray(order.begin(), order.end());
    auto& list = json["columns"].emplace_array();
    for (const StoredColumn& column : columns) {
        list.push_back(columnToJson(column));
    }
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
