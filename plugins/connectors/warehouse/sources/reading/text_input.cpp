#include "plugins/connectors/warehouse/sources/reading/text_input.h"

#include "core/model/text.h"

#include <simdjson.h>

#include <algorithm>
#include <cstring>
#include <iconv.h>

namespace penstock {
namespace {

constexpr std::size_t blockSize = 128 << 10;
// No encoding makes more UTF-8 of one byte than this.
constexpr std::size_t mostGrowth = 4;

static_assert(TextInput::padding >= simdjson::SIMDJSON_PADDING);

// Less a last character that goes on in the next block.
std::string_view wholeCharacters(std::string_view bytes) {
    for (std::size_t back = 1; back <= std::min<std::size_t>(3, bytes.size()); ++back) {
        const auto byte = static_cast<unsigned char>(bytes[bytes.size() - back]);
        if (byte >= 0xc0) {
            const auto size = static_cast<std::size_t>(std::countl_one(byte));
            return size > back ? bytes.substr(0, bytes.size() - back) : bytes;
        }
    }
    return bytes;
}

std::string_view validLines(std::string_view bytes) {
    std::size_t start = 0;
    for (auto end = bytes.find_first_of("\r\n");
         end != std::string_view::npos && simdjson::validate_utf8(bytes.data() + start, end - start);
         end = bytes.find_first_of("\r\n", start)) {
        start = end + 1;
    }
    return bytes.substr(0, start);
}

} // namespace

TextInput::TextInput(const SourceFile& file, std::unique_ptr<ByteInput> bytes, std::string encoding,
                     Converter converter, std::stop_token stop)
    : m_file(&file),
      m_bytes(std::move(bytes)),
      m_encoding(std::move(encoding)),
      m_converter(std::move(converter)),
      m_stop(std::move(stop)),
      m_raw(blockSize) {}

Result<TextInput> TextInput::open(const SourceFile& file, const std::string& encoding, std::stop_token stop) {
    Converter converter(nullptr, ::iconv_close);
    if (!equalsIgnoringCase(encoding, "utf-8") && !equalsIgnoringCase(encoding, "utf8")) {
        iconv_t opened = ::iconv_open("UTF-8", encoding.c_str());
        if (reinterpret_cast<std::intptr_t>(opened) == -1) {
            return invalid("{} is not an encoding; `iconv -l` lists them", excerpt(encoding));
        }
        converter.reset(opened);
    }
    TextInput input(file, TRY(ByteInput::open(file)), encoding, std::move(converter), std::move(stop));
    TRY(input.extend());
    input.consume(input.window().size() - withoutByteOrderMark(input.window()).size(), 0);
    return input;
}

Result<void> TextInput::extend() {
    if (m_isAtBadBytes) {
        return failure(m_line + countLineBreaks(window()),
                       fmt::format("this line is not {} text; set `encoding` to the file's own, such as "
                                   "gb18030, windows-1252 or utf-16",
                                   m_encoding));
    }
    const std::size_t kept = m_end - m_start;
    constexpr std::size_t longestRow = longestRowMiB << 20;
    if (kept > longestRow) {
        return failure(m_line,
                       fmt::format("this row is longer than the limit of {} MiB, or opens a quote that "
                                   "is never closed",
                                   longestRowMiB));
    }
    if (m_start > 0) {
        std::memmove(m_text.data(), m_text.data() + m_start, kept);
    }
    m_start = 0;
    m_end = kept;
    // Doubling keeps the time linear, though a long row is scanned from its start each time.
    while (m_end <= std::min(kept * 2, longestRow) && !m_isLast && !m_isAtBadBytes) {
        TRY(readBlock());
    }
    return {};
}

Result<std::optional<std::string_view>> TextInput::takeLine() {
    for (;;) {
        const std::string_view text = window();
        const std::size_t end =
            std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
        if (!m_isLast && end + 1 >= text.size()) {
            TRY(extend());
        } else if (end == text.size()) {
            consume(end, 0);
            return text.empty() ? std::nullopt : std::optional(text);
        } else {
            consume(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), 1);
            return text.substr(0, end);
        }
    }
}

Result<void> TextInput::skipLines(std::int64_t count) {
    for (bool hasMore = true; hasMore && m_line <= count;) {
        hasMore = TRY(takeLine()).has_value();
    }
    return {};
}

Failure TextInput::failure(std::int64_t line, std::string_view message) const {
    return fail("{}:{}: {}", m_file->name, line, message);
}

Result<void> TextInput::readBlock() {
    if (m_stop.stop_requested()) {
        return fail(Error::Kind::Cancelled, "cancelled");
    }
    const std::size_t count = TRY(m_bytes->read(std::span(m_raw).subspan(m_heldBytes)));
    std::string_view bytes(m_raw.data(), m_heldBytes + count);
    m_text.resize(std::max(m_text.size(), m_end + bytes.size() * (m_converter ? mostGrowth : 1) + padding));
    if (count == 0) {
        m_isAtBadBytes = m_heldBytes > 0;
        m_isLast = !m_isAtBadBytes;
    }
    if (m_converter) {
        takeConverted(bytes);
    } else {
        takeUtf8(bytes);
    }
    m_heldBytes = bytes.size();
    std::memmove(m_raw.data(), bytes.data(), bytes.size());
    return {};
}

void TextInput::takeUtf8(std::string_view& bytes) {
    std::string_view text = wholeCharacters(bytes);
    if (!simdjson::validate_utf8(text.data(), text.size())) {
        text = validLines(text);
        m_isAtBadBytes = true;
    }
    std::memcpy(m_text.data() + m_end, text.data(), text.size());
    m_end += text.size();
    bytes.remove_prefix(text.size());
}

void TextInput::takeConverted(std::string_view& bytes) {
    // With no input, iconv gives up a character that it held back in case an accent followed.
    char* from = bytes.empty() ? nullptr : m_raw.data();
    std::size_t left = bytes.size();
    char* to = m_text.data() + m_end;
    std::size_t room = m_text.size() - m_end - padding / 2;
    if (::iconv(m_converter.get(), &from, &left, &to, &room) == static_cast<std::size_t>(-1) &&
        errno == EILSEQ) {
        m_isAtBadBytes = true;
    }
    m_end = to - m_text.data();
    m_text.resize(std::max(m_text.size(), m_end + padding));
    bytes.remove_prefix(bytes.size() - left);
}

} // namespace penstock
