#pragma once

#include "core/model/result.h"
#include "plugins/connectors/warehouse/sources/values/value_shape.h"

#include <vector>

namespace penstock {

/// Where a value is in its block's text.
struct TextCell {
    static constexpr std::size_t largestSize = (1 << 28) - 1;

    std::uint32_t offset;
    std::uint32_t size : 28;
    ValueSyntax syntax : 4;

    explicit TextCell(std::size_t start = 0, std::size_t length = 0, ValueSyntax kind = ValueSyntax::Null)
        : offset(start), size(length), syntax(kind) {}
};

struct TextColumn {
    std::string name;
    bool isUnnamed = false;
    std::vector<TextCell> cells{};
};

/// Rows of a text file, by column. It is filled again and again, and keeps its memory.
struct TextBlock {
    std::string text;
    std::vector<TextColumn> columns;
    std::vector<std::int64_t> lines; ///< The line that each row starts on.

    std::size_t rowCount() const { return lines.size(); }
    std::string_view textOf(TextCell cell) const { return {text.data() + cell.offset, cell.size}; }

    bool isFull() const {
        constexpr std::size_t mostRows = 120 << 10; // One of DuckDB's row groups.
        constexpr std::size_t mostCells = 4 << 20;
        constexpr std::size_t mostBytes = 32 << 20;
        return rowCount() >= mostRows || rowCount() * columns.size() >= mostCells || text.size() >= mostBytes;
    }

    /// Empties it, and adds those of `known` that it lacks. What it has must be the first of them.
    void reset(const std::vector<TextColumn>& known) {
        text.clear();
        lines.clear();
        for (TextColumn& column : columns) {
            column.cells.clear();
        }
        columns.insert(columns.end(), known.begin() + std::ssize(columns), known.end());
    }
};

/// Reads a text file's rows. For one thread at a time.
class TextReader {
public:
    virtual ~TextReader() = default;

    /// Replaces the rows of `block`, which no other reader may have filled, and says whether more may follow.
    /// A block has the columns of all earlier ones, in the same order.
    virtual Result<bool> read(TextBlock& block) = 0;
    /// Whether fields are parted by semicolons, as they are where the comma is the decimal mark.
    virtual bool hasSemicolons() const { return false; }
};

} // namespace penstock
