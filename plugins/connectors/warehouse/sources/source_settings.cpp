#include "plugins/connectors/warehouse/sources/source_settings.h"

#include "core/io/fingerprint.h"
#include "core/model/json.h"
#include "core/model/text.h"

#include <unordered_set>

namespace penstock {
namespace {

template <typename Choice>
std::optional<Choice> choiceOf(const Setting& setting,
                               std::initializer_list<std::pair<std::string_view, Choice>> choices) {
    for (const auto& [name, choice] : choices) {
        if (setting.text == name) {
            return choice;
        }
    }
    return std::nullopt;
}

std::string fingerprintOf(Setting settings, const TimeZone& zone) {
    std::erase_if(settings.children, [](const Setting& entry) { return entry.key == "path"; });
    return fingerprint(toText(toJson(settings)) + zone.name());
}

} // namespace

Result<SourceSettings> SourceSettings::parse(const Setting& settings, const TimeZone& zone) {
    SourceSettings parsed;
    parsed.format = choiceOf<SourceFormat>(
        settings["format"],
        {{"csv", SourceFormat::Csv}, {"jsonl", SourceFormat::Jsonl}, {"parquet", SourceFormat::Parquet}});
    for (const Setting& column : settings["columns"].children) {
        if (!parsed.declaredTypes.emplace(toLower(column.key), TRY(ColumnType::parse(column.text))).second) {
            return invalid("`columns` has {} twice; SQL ignores case", excerpt(column.key));
        }
        parsed.declaredNames.push_back(column.key);
    }
    parsed.encoding = settings["encoding"].textOr("UTF-8");
    parsed.notation.dates = choiceOf<DateOrder>(settings["dates"], {{"day-first", DateOrder::DayFirst},
                                                                    {"month-first", DateOrder::MonthFirst}})
                                .value_or(DateOrder::Unstated);
    parsed.notation.decimal = choiceOf<DecimalMark>(settings["decimal"], {{"point", DecimalMark::Point},
                                                                          {"comma", DecimalMark::Comma}})
                                  .value_or(DecimalMark::Unstated);
    if (const std::string& delimiter = settings["delimiter"].text; !delimiter.empty()) {
        parsed.delimiter = delimiter.front();
    }
    parsed.header = settings["header"].boolean();
    parsed.skip = settings["skip"].integer();
    parsed.nulls = settings["nulls"].texts();
    parsed.zone = zone;
    parsed.fingerprint = fingerprintOf(settings, zone);
    return parsed;
}

std::optional<DeclaredValue> SourceSettings::declared(std::string_view column) const {
    const auto found = declaredTypes.find(toLower(column));
    return found != declaredTypes.end() ? std::optional(DeclaredValue{found->second, notation, zone})
                                        : std::nullopt;
}

Result<void> SourceSettings::requireDeclared(std::span<const std::string> columns,
                                             std::string_view path) const {
    std::unordered_set<std::string> present;
    for (const std::string& column : columns) {
        present.insert(toLower(column));
    }
    for (const std::string& name : declaredNames) {
        if (!present.contains(toLower(name))) {
            return fail("{} has no column {}, which `columns` declares{}", path, excerpt(name),
                        suggestion(name, columns));
        }
    }
    return {};
}

Result<void> checkSettingsApply(const Setting& settings, SourceFormat format) {
    for (const char* name : {"delimiter", "header", "decimal"}) {
        if (settings[name] && format != SourceFormat::Csv) {
            return invalid("`{}` applies only to CSV files", name);
        }
    }
    for (const char* name : {"encoding", "skip", "nulls"}) {
        if (settings[name] && format == SourceFormat::Parquet) {
            return invalid("`{}` does not apply to Parquet files", name);
        }
    }
    return {};
}

} // namespace penstock
