#pragma once

#include "core/parsing/csv_tokenizer.h"
#include "plugins/connectors/warehouse/sources/reading/byte_input.h"

namespace penstock {

/// The most that one row of a text file may hold.
constexpr std::size_t longestRowMiB = 64;

/// A window that moves over a file's text, which it gives as valid UTF-8 without a byte order mark.
class TextInput {
public:
    /// How many bytes past the window may be read, as simdjson does.
    static constexpr std::size_t padding = 64;

    /// `file` must outlive the input.
    static Result<TextInput> open(const SourceFile& file, const std::string& encoding, std::stop_token stop);

    /// Valid until `extend`.
    std::string_view window() const { return {m_text.data() + m_start, m_end - m_start}; }
    /// Whether the window reaches the end of the file.
    bool isLast() const { return m_isLast; }
    /// The line that the window starts on, from 1.
    std::int64_t line() const { return m_line; }

    void consume(std::size_t bytes, std::int64_t lineBreaks) {
        m_start += bytes;
        m_line += lineBreaks;
    }

    /// Reads on, for a window that holds only part of a row. Fails if that is already too long.
    Result<void> extend();
    /// Moves past a line and gives it, without its LF, CRLF or CR, or nothing at the end of the file. It is
    /// valid until `extend`.
    Result<std::optional<std::string_view>> takeLine();
    /// Moves past the file's first `count` lines, whatever they hold.
    Result<void> skipLines(std::int64_t count);

    /// "FILE:LINE: message".
    Failure failure(std::int64_t line, std::string_view message) const;

private:
    using Converter = std::unique_ptr<void, int (*)(void*)>;

    TextInput(const SourceFile& file, std::unique_ptr<ByteInput> bytes, std::string encoding,
              Converter converter, std::stop_token stop);

    Result<void> readBlock();
    void takeUtf8(std::string_view& bytes);
    void takeConverted(std::string_view& bytes);

    const SourceFile* m_file;
    std::unique_ptr<ByteInput> m_bytes;
    std::string m_encoding;
    Converter m_converter; ///< Null for UTF-8.
    std::stop_token m_stop;
    std::vector<char> m_raw;
    std::size_t m_heldBytes = 0; ///< The start of a character, at the front of `m_raw`.
    std::vector<char> m_text;
    std::size_t m_start = 0;
    std::size_t m_end = 0;
    std::int64_t m_line = 1;
    bool m_isLast = false;
    bool m_isAtBadBytes = false;
};

} // namespace penstock
