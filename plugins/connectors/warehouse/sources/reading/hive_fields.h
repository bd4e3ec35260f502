#pragma once

#include "plugins/connectors/warehouse/sources/source_settings.h"

namespace penstock {

/// The syntax of a line of Hive's text format, which is that of its LazySimpleSerDe. "Raw" text still has its
/// escapes.
class HiveFields {
public:
    /// `settings` must outlive it.
    explicit HiveFields(const SourceSettings& settings);

    /// Replaces `parts` with the raw parts of `raw`. Level 0 parts a line into fields.
    void split(std::string_view raw, std::size_t level, std::vector<std::string_view>& parts) const;
    /// No text is NULL only where the type is not `string`, and so has no empty value.
    bool isNull(std::string_view raw, const HiveType& type) const;
    void appendUnescaped(std::string_view raw, std::string& text) const;
    /// JSON that DuckDB casts to `type` without loss, or else why `raw` does not fit. Every plain value is a
    /// string in it.
    Result<std::string> toJson(std::string_view raw, const HiveType& type, std::size_t level = 1) const;

private:
    /// Where the part that starts `raw` ends.
    std::size_t endOfPart(std::string_view raw, char delimiter) const;
    Result<std::string> leafToJson(std::string_view raw, const HiveType& type) const;
    Result<std::string> mapToJson(std::span<const std::string_view> entries, const HiveType& type,
                                  std::size_t level) const;
    Result<std::string> structToJson(std::span<const std::string_view> fields, const HiveType& type,
                                     std::size_t level) const;

    const SourceSettings& m_settings;
    std::string m_delimiters; ///< By level.
};

} // namespace penstock
