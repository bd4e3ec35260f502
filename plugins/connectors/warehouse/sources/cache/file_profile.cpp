#include "plugins/connectors/warehouse/sources/cache/file_profile.h"

#include "core/io/fingerprint.h"
#include "core/model/json.h"
#include "core/model/text.h"

namespace penstock {
namespace {

Json columnToJson(const ColumnProfile& column) {
    JsonArray samples;
    for (const auto& [trait, sample] : column.samples) {
        samples.push_back(JsonObject{
            {"trait", static_cast<std::uint32_t>(trait)}, {"line", sample.line}, {"text", sample.text}});
    }
    return JsonObject{{"name", column.name},           {"unnamed", column.isUnnamed},
                      {"traits", column.shape.traits}, {"digits", column.shape.wholeDigits},
                      {"scale", column.shape.scale},   {"values", column.values},
                      {"texts", column.texts},         {"samples", std::move(samples)},
                      {"alone", column.isStoredAlone}, {"in_map", column.isStoredInMap}};
}

ColumnProfile columnFromJson(const Json& json) {
    ColumnProfile column{.name = stringAt(json, "name"),
                         .isUnnamed = json.at("unnamed").as_bool(),
                         .shape = {json.at("traits").to_number<std::uint32_t>(),
                                   json.at("digits").to_number<int>(), json.at("scale").to_number<int>()},
                         .values = json.at("values").as_int64(),
                         .texts = json.at("texts").as_int64(),
                         .isStoredAlone = json.at("alone").as_bool(),
                         .isStoredInMap = json.at("in_map").as_bool()};
    for (const Json& sample : json.at("samples").as_array()) {
        column.samples[static_cast<ValueShape::Trait>(sample.at("trait").as_int64())] = {
            .file = {}, .line = sample.at("line").as_int64(), .text = stringAt(sample, "text")};
    }
    return column;
}

} // namespace

Result<FileProfile> FileProfile::fromText(std::string_view text) {
    return readJson(text, [](const Json& json) {
        FileProfile profile;
        for (const Json& column : json.at("columns").as_array()) {
            profile.columns.push_back(columnFromJson(column));
        }
        for (const Json& part : json.at("parts").as_array()) {
            profile.parts.push_back({part.at("columns").to_number<std::size_t>()});
        }
        profile.hasSemicolons = json.at("semicolons").as_bool();
        return profile;
    });
}

std::string FileProfile::toText() const {
    JsonArray columnList;
    for (const ColumnProfile& column : columns) {
        columnList.push_back(columnToJson(column));
    }
    JsonArray partList;
    for (const Part& part : parts) {
        partList.push_back(JsonObject{{"columns", part.columnCount}});
    }
    return penstock::toText(JsonObject{
        {"columns", std::move(columnList)}, {"parts", std::move(partList)}, {"semicolons", hasSemicolons}});
}

Path partName(std::size_t index) {
    return fmt::format("{}.parquet", index);
}

std::string storedName(std::string_view column) {
    return "c" + fingerprint(toLower(column)).substr(0, 16);
}

std::string storedValue(const ColumnProfile& column) {
    std::string name = storedName(column.name);
    if (!column.isStoredInMap) {
        return name;
    }
    const std::string rare = fmt::format("map_extract_value({}, '{}')", rareValuesName, name);
    return column.isStoredAlone ? fmt::format("coalesce({}, {})", name, rare) : rare;
}

} // namespace penstock
