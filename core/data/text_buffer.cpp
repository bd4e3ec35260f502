#include "core/data/text_buffer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

namespace penstock {
namespace {

using Bytes16 = unsigned char __attribute__((vector_size(16)));

bool needsEscape(unsigned char c) {
    return c < 0x20 || c == '"' || c == '\\';
}

// Copies `text`, and says whether none of it needs an escape. Nearly all text is like that.
bool copyPlain(std::string_view text, char* out) {
    if (text.size() < sizeof(Bytes16)) {
        bool found = false;
        for (const char c : text) {
            *out++ = c;
            found |= needsEscape(c);
        }
        return !found;
    }
    decltype(Bytes16{} == 0) found{};
    const auto copyBlock = [&](std::size_t at) {
        Bytes16 block;
        std::memcpy(&block, text.data() + at, sizeof block);
        std::memcpy(out + at, &block, sizeof block);
        found |= (block < 0x20) | (block == '"') | (block == '\\');
    };
    for (std::size_t at = 0; at + sizeof(Bytes16) < text.size(); at += sizeof(Bytes16)) {
        copyBlock(at);
    }
    copyBlock(text.size() - sizeof(Bytes16));
    return __builtin_bit_cast(__int128, found) == 0;
}

void appendEscaped(std::string_view text, TextBuffer& out) {
    constexpr std::string_view shortened = "\"\\\n\r\t";
    constexpr std::string_view letters = "\"\\nrt";
    while (true) {
        const std::string_view plain(text.begin(), std::ranges::find_if(text, needsEscape));
        out.append(plain);
        if (plain.size() == text.size()) {
            return;
        }
        const char c = text[plain.size()];
        text.remove_prefix(plain.size() + 1);
        out.append('\\');
        if (const auto at = shortened.find(c); at != std::string_view::npos) {
            out.append(letters[at]);
        } else {
            out.commit(fmt::format_to(out.room(5), "u{:04x}", static_cast<int>(c)));
        }
    }
}

} // namespace

void TextBuffer::appendJsonString(std::string_view text) {
    char* out = room(text.size() + 2);
    *out++ = '"';
    if (copyPlain(text, out)) [[likely]] {
        out[text.size()] = '"';
        commit(out + text.size() + 1);
        return;
    }
    commit(out);
    appendEscaped(text, *this);
    append('"');
}

void TextBuffer::grow(std::size_t count) {
    const std::string_view old = view();
    const std::size_t capacity = std::max(old.size() + count + 64, old.size() * 2);
    auto bytes = std::make_unique_for_overwrite<char[]>(capacity); // NOLINT(modernize-avoid-c-arrays)
    m_end = std::ranges::copy(old, bytes.get()).out;
    m_limit = bytes.get() + capacity;
    m_bytes = std::move(bytes);
}

} // namespace penstock
