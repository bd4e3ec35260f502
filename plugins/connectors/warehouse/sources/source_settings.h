#pragma once

#include "core/model/hive_type.h"
#include "core/model/setting.h"
#include "plugins/connectors/warehouse/sources/values/declared_value.h"
#include "plugins/connectors/warehouse/tables/partitions.h"

#include <span>
#include <unordered_map>

namespace penstock {

enum class SourceFormat { Csv, Jsonl, HiveText, Parquet, Orc };

constexpr bool isColumnar(SourceFormat format) {
    return format == SourceFormat::Parquet || format == SourceFormat::Orc;
}

/// Which of the files that match are read, and when.
struct Arrival {
    enum class Pick { All, Newest, Last };

    Pick pick = Pick::All;
    Duration settle{};
    Duration patience{}; ///< How long to wait for them to settle.
};

/// A source's settings, typed.
struct SourceSettings {
    std::optional<SourceFormat> format;
    std::vector<std::string> declaredNames;                  ///< In order.
    std::unordered_map<std::string, HiveType> declaredTypes; ///< By name in lower case.
    std::string encoding;
    Notation notation;
    std::optional<char> delimiter;
    std::optional<char> itemDelimiter;
    std::optional<char> keyDelimiter;
    std::optional<char> escape;
    std::optional<bool> header;
    std::optional<bool> keepsEmptyRows;
    std::optional<std::int64_t> skip;
    std::vector<std::string> nulls;
    TimeZone zone;
    Arrival arrival;
    bool hasFileColumn = false;
    /// Equal for settings that read a file in the same way.
    std::string fingerprint;

    /// `settings` has passed its schema.
    static Result<SourceSettings> parse(const Setting& settings, const TimeZone& zone);

    /// How to read a column, if it is declared with a plain type. Case is ignored, as in SQL.
    std::optional<DeclaredValue> declared(std::string_view column) const;
    /// The column's type, if it is declared as nested or binary; otherwise null.
    const HiveType* declaredNested(std::string_view column) const;
    /// The declared columns that a file's folders do not give, in order.
    std::vector<std::string> storedNames(const Partition& partition) const;
    /// What parts Hive's text: a line into fields, then each level within a field.
    std::string hiveDelimiters() const;
    /// Fails, with a suggestion, if a declared column is not among those that `path` has.
    Result<void> requireDeclared(std::span<const std::string> columns, std::string_view path) const;
};

/// Fails for a setting that means nothing in this format.
Result<void> checkSettingsApply(const Setting& settings, SourceFormat format);
/// For a source whose files hold nothing, and whose settings name no columns.
Failure unknownColumns(std::string_view path);

} // namespace penstock
