#pragma once

#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

namespace penstock {

/// A growing run of bytes that hot loops write in place. Unlike a string, it never fills room with zeros.
class TextBuffer {
public:
    TextBuffer() = default;
    TextBuffer(TextBuffer&& other) noexcept { *this = std::move(other); }
    TextBuffer& operator=(TextBuffer&& other) noexcept {
        std::swap(m_bytes, other.m_bytes);
        std::swap(m_end, other.m_end);
        std::swap(m_limit, other.m_limit);
        return *this;
    }
    ~TextBuffer() = default;

    /// Where the next `count` bytes may be written. Pass the end of what was written to `commit`.
    char* room(std::size_t count) {
        if (static_cast<std::size_t>(m_limit - m_end) <= count) [[unlikely]] {
            grow(count);
        }
        return m_end;
    }
    void commit(char* end) { m_end = end; }

    void append(char c) {
        *room(1) = c;
        ++m_end;
    }
    void append(std::string_view text) { commit(std::copy(text.begin(), text.end(), room(text.size()))); }
    /// Appends `text`, which is UTF-8, as a JSON string with its quotes.
    void appendJsonString(std::string_view text);

    void clear() { m_end = m_bytes.get(); }
    std::size_t size() const { return m_end - m_bytes.get(); }
    std::string_view view() const { return {m_bytes.get(), size()}; }

private:
    void grow(std::size_t count);

    std::unique_ptr<char[]> m_bytes; // NOLINT(modernize-avoid-c-arrays)
    char* m_end = nullptr;
    char* m_limit = nullptr;
};

} // namespace penstock
