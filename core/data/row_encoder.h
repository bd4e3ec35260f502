#pragma once

#include "core/data/batch.h"
#include "core/data/row_block.h"

namespace penstock {

/// Turns rows into their stored form. The key is the texts of the key columns joined by `_`. The value is a
/// JSON object of the other columns, each as a string, with NULL columns left out.
class RowEncoder {
public:
    /// Fails if a key column is missing, or two columns share a name.
    static Result<RowEncoder> create(std::span<const Column> columns,
                                     std::span<const std::string> keyColumns);

    /// False if a part of the key is NULL; `out` then holds only the parts before it.
    bool appendKey(const Batch& batch, std::int64_t row, TextBuffer& out) const;
    /// Fails on a NULL key, after which `block` must not be used.
    Result<void> appendRow(const Batch& batch, std::int64_t row, RowBlock& block) const;

private:
    struct Field {
        std::size_t column;
        ValueCodec codec;
        std::string label; ///< `,"name":`
    };

    std::vector<Field> m_key;
    std::vector<Field> m_others;
};

} // namespace penstock
