#include "plugins/connectors/warehouse/tables/append_marks.h"

#include "core/model/run_json.h"

namespace penstock {
namespace {

constexpr std::string_view fileName = "_penstock_appends.json";
constexpr std::int64_t format = 1;

Result<std::vector<LoadMark>> marksFromJson(const Json& json) {
    if (json.at("format").as_int64() > format) {
        return invalid("it was written by a newer version of Penstock; upgrade to use the table");
    }
    std::vector<LoadMark> marks;
    for (const Json& mark : json.at("appends").as_array()) {
        marks.push_back({stringAt(mark, "scope"), stampFromJson(mark.at("run"))});
    }
    return marks;
}

} // namespace

Result<std::vector<LoadMark>> readAppendMarks(const Path& folder) {
    const Path path = folder / fileName;
    const auto text = TRY(readFileIfAny(path));
    if (!text) {
        return std::vector<LoadMark>();
    }
    return TRY(readJson(*text, marksFromJson).within(path.native())).within(path.native());
}

Result<void> writeAppendMarks(const Path& folder, std::span<const LoadMark> marks) {
    constexpr std::size_t most = 10'000;
    if (marks.empty()) {
        return {};
    }
    JsonArray list;
    for (const LoadMark& mark : marks.last(std::min(marks.size(), most))) {
        list.push_back(JsonObject{{"scope", mark.scope}, {"run", toJson(mark.run)}});
    }
    return replaceFile(folder / fileName, toText(JsonObject{{"format", format}, {"appends", list}}) + "\n",
                       Durability::OnDisk);
}

} // namespace penstock
