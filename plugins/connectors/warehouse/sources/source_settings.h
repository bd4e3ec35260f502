#pragma once

#include "core/model/setting.h"
#include "plugins/connectors/warehouse/sources/values/declared_value.h"

#include <span>
#include <unordered_map>

namespace penstock {

enum class SourceFormat { Csv, Jsonl, Parquet };

/// A source's settings, typed.
struct SourceSettings {
    std::optional<SourceFormat> format;
    std::vector<std::string> declaredNames;                    ///< In order.
    std::unordered_map<std::string, ColumnType> declaredTypes; ///< By name in lower case.
    std::string encoding;
    Notation notation;
    std::optional<char> delimiter;
    std::optional<bool> header;
    std::optional<std::int64_t> skip;
    std::vector<std::string> nulls;
    TimeZone zone;
    /// Equal for settings that read a file in the same way.
    std::string fingerprint;

    /// `settings` has passed its schema.
    static Result<SourceSettings> parse(const Setting& settings, const TimeZone& zone);

    /// How to read a column, if it is declared. Case is ignored, as in SQL.
    std::optional<DeclaredValue> declared(std::string_view column) const;
    /// Fails, with a suggestion, if a declared column is not among those that `path` has.
    Result<void> requireDeclared(std::span<const std::string> columns, std::string_view path) const;
};

/// Fails for a setting that means nothing in this format.
Result<void> checkSettingsApply(const Setting& settings, SourceFormat format);

} // namespace penstock
