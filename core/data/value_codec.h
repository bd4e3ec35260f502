#pragma once

#include "core/data/arrow_abi.h"
#include "core/data/text_buffer.h"
#include "core/model/result.h"

#include <span>
#include <vector>

namespace penstock {

/// Our own format for numbers with any count of digits, which Arrow lacks. They are laid out as its strings.
constexpr std::string_view numberTextFormat = "u:number";

/// Turns the values of one Arrow type into the text that row stores hold and users see. Numbers keep every
/// digit, times are ISO 8601 (in UTC if they have a zone), nested values are JSON, and binary is base64.
///
/// In every call `array` has the codec's type and `row` is counted from its start. Safe to share between
/// threads.
class ValueCodec {
public:
    /// Fails for a type that has no exact text.
    static Result<ValueCodec> forType(const ArrowSchema& type);

    bool isNumber() const { return (m_type >= Type::Int8 && m_type <= Type::Decimal) || m_isNumberText; }

    bool isNull(const ArrowArray& array, std::int64_t row) const {
        if (m_type > Type::Map) [[unlikely]] {
            return isIndirectNull(array, row);
        }
        return isMarkedNull(array, row);
    }

    /// The text of a value that is not NULL.
    void appendText(const ArrowArray& array, std::int64_t row, TextBuffer& out) const;
    /// That text as a JSON string.
    void appendQuoted(const ArrowArray& array, std::int64_t row, TextBuffer& out) const;
    /// Any value as the JSON of its kind: null, a number, a boolean, a string, an array or an object.
    void appendJson(const ArrowArray& array, std::int64_t row, TextBuffer& out) const;

    /// Stirs each row's value into that row's hash, mostly without making its text. Different texts give
    /// different hashes, but for a chance of one in 2^64; equal values of one type give equal ones.
    void stir(const ArrowArray& array, std::span<std::uint64_t> hashes) const;

private:
    // The order groups them: numbers, other scalars whose text needs no escapes, strings, nested, indirect.
    enum class Type : std::uint8_t {
        Boolean,
        Int8,
        Int16,
        Int32,
        Int64,
        UInt8,
        UInt16,
        UInt32,
        UInt64,
        Float,
        Double,
        Decimal,
        Date,
        Time32,
        Time64,
        Timestamp,
        UtcTimestamp,
        Interval,
        String,
        Binary,
        List,
        FixedList,
        Struct,
        Map,
        Null,
        Dictionary,
        Union,
    };

    static bool isMarkedNull(const ArrowArray& array, std::int64_t row) {
        const auto* validity = static_cast<const std::uint8_t*>(array.buffers[0]);
        const auto bit = static_cast<std::uint64_t>(array.offset + row);
        return validity != nullptr && (validity[bit / 8] >> (bit % 8) & 1) == 0;
    }

    /// Where a dictionary or union keeps a row's value.
    struct Target {
        const ValueCodec& codec;
        const ArrowArray& array;
        std::int64_t row;
    };

    bool readFormat(std::string_view format);
    bool isIndirectNull(const ArrowArray& array, std::int64_t row) const;
    Target follow(const ArrowArray& array, std::int64_t row) const;
    char* writeScalar(const ArrowArray& array, std::int64_t row, char* out) const;
    std::pair<std::int64_t, std::int64_t> range(const ArrowArray& array, std::int64_t row) const;
    std::string_view bytes(const ArrowArray& array, std::int64_t row) const;
    void appendNested(const ArrowArray& array, std::int64_t row, TextBuffer& out) const;

    Type m_type = Type::Null;
    Type m_indexType = Type::Null;
    bool m_wideOffsets = false;
    bool m_isNumberText = false;
    std::int64_t m_parameter = 0; ///< A decimal's scale, a time's units per second, or a fixed list's length.
    std::string m_name;
    std::vector<ValueCodec> m_children;
};

} // namespace penstock
