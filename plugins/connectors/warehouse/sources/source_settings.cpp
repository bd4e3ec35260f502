#include "plugins/connectors/warehouse/sources/source_settings.h"

#include "core/io/fingerprint.h"
#include "core/model/json.h"
#include "core/model/text.h"

#include <algorithm>
#include <set>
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

std::optional<char> characterOf(const Setting& setting) {
    return setting.text.empty() ? std::nullopt : std::optional(setting.text.front());
}

Arrival arrivalOf(const Setting& settings) {
    using enum Arrival::Pick;
    constexpr int settlesOfPatience = 20;
    const Duration settle = settings["settle"].duration().value_or(Duration());
    return {choiceOf<Arrival::Pick>(settings["pick"], {{"newest", Newest}, {"last", Last}}).value_or(All),
            settle, std::max<Duration>(settle * settlesOfPatience, std::chrono::minutes(1))};
}

Result<void> requireDistinctMarks(const SourceSettings& settings) {
    std::string marks = settings.hiveDelimiters().substr(0, 3);
    marks.append(settings.escape ? 1 : 0, settings.escape.value_or('\0'));
    if (std::set(std::from_range, marks).size() < marks.size()) {
        return fitForAlerts(
            invalid("`delimiter`, `item_delimiter`, `key_delimiter` and `escape` must all differ"));
    }
    return {};
}

std::string fingerprintOf(Setting settings, const TimeZone& zone) {
    std::erase_if(settings.children, [](const Setting& entry) {
        return std::ranges::contains(std::array{"path", "pick", "settle", "file_column"}, entry.key);
    });
    return fingerprint(toText(toJson(settings)) + zone.name());
}

} // namespace

Result<SourceSettings> SourceSettings::parse(const Setting& settings, const TimeZone& zone) {
    SourceSettings parsed;
    using enum SourceFormat;
    parsed.format = choiceOf<SourceFormat>(
        settings["format"],
        {{"csv", Csv}, {"jsonl", Jsonl}, {"hive-text", HiveText}, {"parquet", Parquet}, {"orc", Orc}});
    for (const Setting& column : settings["columns"].children) {
        if (!parsed.declaredTypes.emplace(toLower(column.key), TRY(HiveType::parse(column.text))).second) {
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
    parsed.delimiter = characterOf(settings["delimiter"]);
    parsed.itemDelimiter = characterOf(settings["item_delimiter"]);
    parsed.keyDelimiter = characterOf(settings["key_delimiter"]);
    parsed.escape = characterOf(settings["escape"]);
    if (parsed.itemDelimiter || parsed.keyDelimiter || parsed.escape) {
        TRY(requireDistinctMarks(parsed));
    }
    parsed.header = settings["header"].boolean();
    parsed.keepsEmptyRows = choiceOf<bool>(settings["empty_rows"], {{"keep", true}, {"skip", false}});
    parsed.skip = settings["skip"].integer();
    parsed.nulls = settings["nulls"].texts();
    parsed.zone = zone;
    parsed.arrival = arrivalOf(settings);
    parsed.hasFileColumn = settings["file_column"].boolean().value_or(false);
    parsed.fingerprint = fingerprintOf(settings, zone);
    return parsed;
}

std::optional<DeclaredValue> SourceSettings::declared(std::string_view column) const {
    const auto found = declaredTypes.find(toLower(column));
    if (found == declaredTypes.end() || found->second.kind != HiveType::Kind::Plain) {
        return std::nullopt;
    }
    return DeclaredValue{found->second.plain, notation, zone};
}

const HiveType* SourceSettings::declaredNested(std::string_view column) const {
    const auto found = declaredTypes.find(toLower(column));
    return found != declaredTypes.end() && found->second.kind != HiveType::Kind::Plain ? &found->second
                                                                                       : nullptr;
}

std::vector<std::string> SourceSettings::storedNames(const Partition& partition) const {
    std::vector<std::string> names = declaredNames;
    for (const PartitionPart& part : partition) {
        std::erase_if(names, [&](const std::string& name) { return equalsIgnoringCase(name, part.column); });
    }
    return names;
}

std::string SourceSettings::hiveDelimiters() const {
    return {delimiter.value_or('\1'),
            itemDelimiter.value_or('\2'),
            keyDelimiter.value_or('\3'),
            '\4',
            '\5',
            '\6',
            '\7',
            '\10'};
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
    using enum SourceFormat;
    struct Scope {
        std::vector<const char*> names;
        bool applies;
        const char* files;
    };
    for (const auto& [names, applies, files] :
         {Scope{{"header", "empty_rows"}, format == Csv, "CSV"},
          Scope{{"delimiter", "decimal"}, format == Csv || format == HiveText, "CSV and hive-text"},
          Scope{{"item_delimiter", "key_delimiter", "escape"}, format == HiveText, "hive-text"},
          Scope{{"encoding", "skip", "nulls"}, !isColumnar(format), "text"}}) {
        for (const char* name : names) {
            if (settings[name] && !applies) {
                return fitForAlerts(invalid("`{}` applies only to {} files", name, files));
            }
        }
    }
    for (const Setting& column : settings["columns"].children) {
        if ((format == Csv || format == Jsonl) && !ColumnType::parse(column.text)) {
            return fitForAlerts(invalid("column {}: CSV and JSON Lines have no type {}; use json or string",
                                        excerpt(column.key), column.text));
        }
    }
    return {};
}

Failure unknownColumns(std::string_view path) {
    return fitForAlerts(
        fail("{} is empty, so its columns are not known; list them in `columns` to read it as a table "
             "without rows",
             path));
}

} // namespace penstock
