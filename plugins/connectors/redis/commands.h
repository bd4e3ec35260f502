#pragma once

#include "core/data/text_buffer.h"

#include <fmt/compile.h>

#include <initializer_list>

namespace penstock {

/// Commands in Redis's wire format, to be sent together. Arguments are counted bytes, so any text is safe in
/// one.
class RedisCommands {
public:
    void reserve(std::size_t bytes) { m_bytes.room(bytes); }

    /// Starts a command. Exactly `argumentCount` calls of `argument` must follow, its name being the first.
    void begin(std::size_t argumentCount) {
        header('*', argumentCount);
        ++m_count;
    }

    /// One argument, made of both texts.
    void argument(std::string_view text, std::string_view more = {}) {
        header('$', text.size() + more.size());
        m_bytes.append(text);
        m_bytes.append(more);
        m_bytes.append("\r\n");
    }

    void add(std::initializer_list<std::string_view> arguments) {
        begin(arguments.size());
        for (const auto text : arguments) {
            argument(text);
        }
    }

    RedisCommands copy() const {
        RedisCommands same;
        same.m_bytes.append(bytes());
        same.m_count = m_count;
        return same;
    }

    std::size_t count() const { return m_count; }
    std::string_view bytes() const { return m_bytes.view(); }

private:
    void header(char mark, std::size_t number) {
        constexpr std::size_t longest = 24;
        m_bytes.commit(fmt::format_to(m_bytes.room(longest), FMT_COMPILE("{}{}\r\n"), mark, number));
    }

    TextBuffer m_bytes;
    std::size_t m_count = 0;
};

} // namespace penstock
