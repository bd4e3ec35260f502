#pragma once

#include "core/data/text_buffer.h"

#include <vector>

namespace penstock {

/// Rows as row stores hold them, packed together: each has a key, and a JSON object of its other columns.
class RowBlock {
public:
    /// To add a row in place: append its key to `buffer()`, call `endKey`, append its value, call `endValue`.
    TextBuffer& buffer() { return m_bytes; }
    void endKey() { m_ends.push_back(m_bytes.size()); }
    void endValue() { m_ends.push_back(m_bytes.size()); }

    void add(std::string_view key, std::string_view value) {
        m_bytes.append(key);
        endKey();
        m_bytes.append(value);
        endValue();
    }

    void clear() {
        m_bytes.clear();
        m_ends.clear();
    }

    std::size_t rowCount() const { return m_ends.size() / 2; }
    std::size_t byteCount() const { return m_bytes.size(); }
    std::string_view key(std::size_t row) const { return piece(2 * row); }
    std::string_view value(std::size_t row) const { return piece(2 * row + 1); }

private:
    std::string_view piece(std::size_t index) const {
        const std::size_t begin = index == 0 ? 0 : m_ends[index - 1];
        return {m_bytes.view().data() + begin, m_ends[index] - begin};
    }

    TextBuffer m_bytes;
    std::vector<std::size_t> m_ends;
};

} // namespace penstock
