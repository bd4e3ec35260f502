#include "core/data/value_codec.h"

#include "core/data/scalar_text.h"
#include "core/model/text.h"

#include <QByteArray>
#include <fmt/compile.h>

#include <cmath>

namespace penstock {
namespace {

template <typename T>
T valueAt(const ArrowArray& array, std::int64_t row, int buffer = 1) {
    T value;
    std::memcpy(&value, static_cast<const char*>(array.buffers[buffer]) + (array.offset + row) * sizeof(T),
                sizeof(T));
    return value;
}

template <typename T>
char* writeInteger(const ArrowArray& array, std::int64_t row, char* out) {
    return fmt::format_to(out, FMT_COMPILE("{}"), +valueAt<T>(array, row));
}

struct MonthDayNano {
    std::int32_t months;
    std::int32_t days;
    std::int64_t nanoseconds;
};

std::int64_t unitsPerSecond(char unit) {
    constexpr std::array<std::int64_t, 4> counts{1, 1'000, 1'000'000, 1'000'000'000};
    const auto index = std::string_view("smun").find(unit);
    return index < counts.size() ? counts.at(index) : 0;
}

} // namespace

Result<ValueCodec> ValueCodec::forType(const ArrowSchema& type) {
    ValueCodec codec;
    codec.m_name = type.name != nullptr ? type.name : "";
    if (!codec.readFormat(type.format)) {
        return fail("column {} has a type that Penstock cannot write (Arrow format \"{}\"); cast it to text",
                    excerpt(codec.m_name), type.format);
    }
    if (type.dictionary != nullptr) {
        codec.m_indexType = std::exchange(codec.m_type, Type::Dictionary);
        codec.m_children.push_back(TRY(forType(*type.dictionary)));
    }
    for (const ArrowSchema* child : std::span(type.children, type.n_children)) {
        codec.m_children.push_back(TRY(forType(*child)));
    }
    return codec;
}

bool ValueCodec::readFormat(std::string_view format) {
    using enum Type;
    m_isNumberText = format == numberTextFormat;
    format = m_isNumberText ? "u" : format;
    using Known = std::pair<std::string_view, Type>;
    constexpr auto plain = std::to_array<Known>(
        {{"n", Null},   {"b", Boolean}, {"c", Int8},   {"s", Int16},  {"i", Int32},  {"l", Int64},
         {"C", UInt8},  {"S", UInt16},  {"I", UInt32}, {"L", UInt64}, {"f", Float},  {"g", Double},
         {"u", String}, {"U", String},  {"z", Binary}, {"Z", Binary}, {"tdD", Date}, {"tin", Interval},
         {"+l", List},  {"+L", List},   {"+m", Map},   {"+s", Struct}});
    if (const auto* known = std::ranges::find(plain, format, &Known::first); known != plain.end()) {
        m_type = known->second;
        m_wideOffsets = format == "U" || format == "Z" || format == "+L";
        return true;
    }
    const auto arguments = split(format.substr(format.find(':') + 1), ',');
    if (format.starts_with("d:") && arguments.size() >= 2) {
        m_type = Decimal;
        m_parameter = parseNumber(arguments[1]).value_or(-1);
        return m_parameter >= 0 && m_parameter <= 38 && (arguments.size() == 2 || arguments[2] == "128");
    }
    if (format.starts_with("tt") && format.size() == 3) {
        m_parameter = unitsPerSecond(format[2]);
        m_type = m_parameter <= 1'000 ? Time32 : Time64;
    } else if (format.starts_with("ts") && format.size() >= 4) {
        m_parameter = unitsPerSecond(format[2]);
        m_type = format.size() == 4 ? Timestamp : UtcTimestamp;
    } else if (format.starts_with("+w:")) {
        m_type = FixedList;
        m_parameter = parseNumber(arguments[0]).value_or(0);
    } else if (format.starts_with("+us:")) {
        m_type = Union;
        std::int64_t position = 0;
        return std::ranges::all_of(arguments,
                                   [&](std::string_view id) { return parseNumber(id) == position++; });
    }
    return m_parameter > 0;
}

bool ValueCodec::isIndirectNull(const ArrowArray& array, std::int64_t row) const {
    if (m_type == Type::Null || (m_type == Type::Dictionary && isMarkedNull(array, row))) {
        return true;
    }
    const Target target = follow(array, row);
    return target.codec.isNull(target.array, target.row);
}

ValueCodec::Target ValueCodec::follow(const ArrowArray& array, std::int64_t row) const {
    if (m_type == Type::Union) {
        const auto member = valueAt<std::uint8_t>(array, row, 0);
        return {m_children[member], *array.children[member], array.offset + row};
    }
    const auto entry = [&](std::int64_t index) { return Target{m_children[0], *array.dictionary, index}; };
    switch (m_indexType) {
    case Type::Int8:
    case Type::UInt8:
        return entry(valueAt<std::uint8_t>(array, row));
    case Type::Int16:
    case Type::UInt16:
        return entry(valueAt<std::uint16_t>(array, row));
    case Type::Int32:
    case Type::UInt32:
        return entry(valueAt<std::uint32_t>(array, row));
    default:
        return entry(valueAt<std::int64_t>(array, row));
    }
}

char* ValueCodec::writeScalar(const ArrowArray& array, std::int64_t row, char* out) const {
    switch (m_type) {
    case Type::Boolean: {
        const auto bit = array.offset + row;
        const bool value =
            (static_cast<const std::uint8_t*>(array.buffers[1])[bit / 8] >> (bit % 8) & 1) != 0;
        return std::ranges::copy(std::string_view(value ? "true" : "false"), out).out;
    }
    case Type::Int8:
        return writeInteger<std::int8_t>(array, row, out);
    case Type::Int16:
        return writeInteger<std::int16_t>(array, row, out);
    case Type::Int32:
        return writeInteger<std::int32_t>(array, row, out);
    case Type::Int64:
        return writeInteger<std::int64_t>(array, row, out);
    case Type::UInt8:
        return writeInteger<std::uint8_t>(array, row, out);
    case Type::UInt16:
        return writeInteger<std::uint16_t>(array, row, out);
    case Type::UInt32:
        return writeInteger<std::uint32_t>(array, row, out);
    case Type::UInt64:
        return writeInteger<std::uint64_t>(array, row, out);
    case Type::Float:
        return writeFloat(out, valueAt<float>(array, row));
    case Type::Double:
        return writeFloat(out, valueAt<double>(array, row));
    case Type::Decimal:
        return writeDecimal(out, valueAt<__int128>(array, row), static_cast<int>(m_parameter));
    case Type::Date:
        return writeDate(out, valueAt<std::int32_t>(array, row));
    case Type::Time32:
        return writeTimeOfDay(out, valueAt<std::int32_t>(array, row), m_parameter);
    case Type::Time64:
        return writeTimeOfDay(out, valueAt<std::int64_t>(array, row), m_parameter);
    case Type::Interval: {
        const auto value = valueAt<MonthDayNano>(array, row);
        return writeInterval(out, value.months, value.days, value.nanoseconds, unitsPerSecond('n'));
    }
    default:
        return writeTimestamp(out, valueAt<std::int64_t>(array, row), m_parameter,
                              m_type == Type::UtcTimestamp);
    }
}

std::pair<std::int64_t, std::int64_t> ValueCodec::range(const ArrowArray& array, std::int64_t row) const {
    if (m_type == Type::FixedList) {
        return {(array.offset + row) * m_parameter, (array.offset + row + 1) * m_parameter};
    }
    if (m_wideOffsets) {
        return {valueAt<std::int64_t>(array, row), valueAt<std::int64_t>(array, row + 1)};
    }
    return {valueAt<std::int32_t>(array, row), valueAt<std::int32_t>(array, row + 1)};
}

std::string_view ValueCodec::bytes(const ArrowArray& array, std::int64_t row) const {
    const auto [begin, end] = range(array, row);
    return {static_cast<const char*>(array.buffers[2]) + begin, static_cast<std::size_t>(end - begin)};
}

void ValueCodec::appendText(const ArrowArray& array, std::int64_t row, TextBuffer& out) const {
    if (m_type < Type::String) {
        out.commit(writeScalar(array, row, out.room(longestScalarText)));
    } else if (m_type == Type::String) {
        out.append(bytes(array, row));
    } else if (m_type == Type::Binary) {
        const std::string_view raw = bytes(array, row);
        const QByteArray encoded = QByteArray::fromRawData(raw.data(), std::ssize(raw)).toBase64();
        out.append(std::string_view(encoded.begin(), encoded.end()));
    } else if (m_type <= Type::Map) {
        appendNested(array, row, out);
    } else {
        const Target target = follow(array, row);
        target.codec.appendText(target.array, target.row, out);
    }
}

void ValueCodec::appendQuoted(const ArrowArray& array, std::int64_t row, TextBuffer& out) const {
    if (m_type < Type::String) {
        char* at = out.room(longestScalarText + 2);
        *at++ = '"';
        at = writeScalar(array, row, at);
        *at++ = '"';
        out.commit(at);
    } else if (m_type == Type::String) {
        out.appendJsonString(bytes(array, row));
    } else {
        TextBuffer text;
        appendText(array, row, text);
        out.appendJsonString(text.view());
    }
}

void ValueCodec::appendJson(const ArrowArray& array, std::int64_t row, TextBuffer& out) const {
    if (isNull(array, row)) {
        out.append("null");
        return;
    }
    if (m_type > Type::Map) {
        const Target target = follow(array, row);
        target.codec.appendJson(target.array, target.row, out);
        return;
    }
    // JSON has no number for NaN or infinity.
    const bool isFinite = (m_type != Type::Float || std::isfinite(valueAt<float>(array, row))) &&
                          (m_type != Type::Double || std::isfinite(valueAt<double>(array, row)));
    if ((m_type <= Type::Decimal && isFinite) || m_type >= Type::List ||
        (m_isNumberText && isDecimalNumber(bytes(array, row)))) {
        appendText(array, row, out);
    } else {
        appendQuoted(array, row, out);
    }
}

void ValueCodec::appendNested(const ArrowArray& array, std::int64_t row, TextBuffer& out) const {
    const bool isObject = m_type == Type::Struct || m_type == Type::Map;
    const auto [begin, end] = m_type == Type::Struct
                                  ? std::pair<std::int64_t, std::int64_t>(0, array.n_children)
                                  : range(array, row);
    out.append(isObject ? '{' : '[');
    for (auto item = begin; item < end; ++item) {
        if (item != begin) {
            out.append(',');
        }
        if (m_type == Type::Struct) {
            const ValueCodec& field = m_children[item];
            out.appendJsonString(field.m_name.empty() ? std::to_string(item + 1) : field.m_name);
            out.append(':');
            field.appendJson(*array.children[item], array.offset + row, out);
        } else if (m_type == Type::Map) {
            const ArrowArray& entries = *array.children[0];
            m_children[0].m_children[0].appendQuoted(*entries.children[0], entries.offset + item, out);
            out.append(':');
            m_children[0].m_children[1].appendJson(*entries.children[1], entries.offset + item, out);
        } else {
            m_children[0].appendJson(*array.children[0], item, out);
        }
    }
    out.append(isObject ? '}' : ']');
}

} // namespace penstock
