#pragma once

#include "plugins/connectors/database/session.h"

namespace penstock {

/// Writes rows as the text that COPY and LOAD DATA share: a line for each, with tabs between values, `\N` for
/// NULL and backslash escapes. Binary values are in hex after `\x`.
///
/// Servers round some values without a word, so it refuses those that their column would not keep.
class RowLines final : public RowWriter {
public:
    /// `targets` has the table's column for each of `sources`, and then one for each of `constants`.
    RowLines(std::span<const Column> sources, std::vector<ServerColumn> targets,
             std::vector<std::string> constants, const TimeZone& zone, bool writesOffsets);

    Result<void> append(const Batch& batch, TextBuffer& out) override;

private:
    /// What a column's texts need on their way.
    enum class Care { None, Flag, Escape, Inspect };

    Care careFor(const Column& source, const ServerColumn& target) const;
    Result<void> appendInspected(std::string_view text, const ServerColumn& target, TextBuffer& out) const;
    Result<void> appendTime(std::string_view text, const ServerColumn& target, TextBuffer& out) const;

    std::vector<Column> m_sources;
    std::vector<ServerColumn> m_targets;
    std::vector<std::string> m_constants;
    std::vector<Care> m_cares;
    TimeZone m_zone;
    bool m_writesOffsets;
    TextBuffer m_text;
};

/// Refuses text that has more characters than the column keeps.
Result<void> checkRoom(std::string_view text, const ServerColumn& target);

} // namespace penstock
