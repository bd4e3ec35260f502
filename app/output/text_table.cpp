#include "app/output/text_table.h"

#include "core/model/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace penstock {
namespace {

// A wider cell is printed whole, and pushes the rest of its line along.
constexpr std::size_t widestColumn = 60;

// fmt pads by the columns that a terminal gives each character, so what it adds shows how many the text
// takes.
std::size_t shownWidth(std::string_view text) {
    return widestColumn - (fmt::formatted_size("{:<{}}", text, widestColumn) - text.size());
}

} // namespace

TextTable::TextTable(std::vector<std::string> header, std::vector<bool> alignsRight)
    : m_alignsRight(std::move(alignsRight)), m_widths(header.size()) {
    m_alignsRight.resize(header.size());
    add(std::move(header));
}

void TextTable::add(std::vector<std::string> cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
        cells[i] = printable(cells[i]);
        m_widths[i] = std::max(m_widths[i], shownWidth(cells[i]));
    }
    m_rows.push_back(std::move(cells));
}

std::string TextTable::take() {
    std::string text;
    for (const auto& cells : std::exchange(m_rows, {})) {
        std::size_t end = text.size();
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const std::size_t padding = m_widths[i] - shownWidth(cells[i]);
            text.append(m_alignsRight[i] ? padding : 0, ' ').append(cells[i]);
            end = cells[i].empty() ? end : text.size();
            text.append((m_alignsRight[i] ? 0 : padding) + 2, ' ');
        }
        text.resize(end);
        text += '\n';
    }
    return text;
}

} // namespace penstock
