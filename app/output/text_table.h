#pragma once

#include <string>
#include <vector>

namespace penstock {

/// Lines up cells in columns for a terminal. Control characters in them become escapes.
class TextTable {
public:
    /// `alignsRight` has an entry for each column, or none.
    explicit TextTable(std::vector<std::string> header, std::vector<bool> alignsRight = {});

    void add(std::vector<std::string> cells);
    /// The lines added since the last call. Columns never get narrower, so a long table can be printed in
    /// parts.
    std::string take();

private:
    std::vector<bool> m_alignsRight;
    std::vector<std::size_t> m_widths;
    std::vector<std::vector<std::string>> m_rows;
};

} // namespace penstock
