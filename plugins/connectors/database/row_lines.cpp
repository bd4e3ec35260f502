#include "plugins/connectors/database/row_lines.h"

#include "core/data/scalar_text.h"
#include "core/model/text.h"
#include "plugins/connectors/database/time_values.h"

#include <QByteArray>

#include <cmath>

namespace penstock {
namespace {

using Kind = ColumnType::Kind;

bool holdsTimes(const ServerColumn& column) {
    return column.kind == Kind::Date || column.kind == Kind::Timestamp || column.kind == Kind::TimestampTz;
}

void appendEscaped(std::string_view text, TextBuffer& out) {
    // Without an early exit, the compiler looks at many bytes at once.
    unsigned char needsEscapes = 0;
    for (const char c : text) {
        needsEscapes |= static_cast<unsigned char>(static_cast<unsigned char>(c) <= '\r') |
                        static_cast<unsigned char>(c == '\\');
    }
    if (needsEscapes == 0) [[likely]] {
        out.append(text);
        return;
    }
    for (const char c : text) {
        if (const auto at = std::string_view("\\\t\n\r").find(c); at != std::string_view::npos) {
            out.append('\\');
            out.append("\\tnr"[at]);
        } else {
            out.append(c);
        }
    }
}

// How many digits after the point a number or a time needs: -2 for 1200.
int scaleOf(std::string_view text, bool isNumber) {
    const auto exponentAt = isNumber ? text.find_first_of("eE") : std::string_view::npos;
    int exponent = 0;
    if (exponentAt != std::string_view::npos) {
        exponent = parseNumber<int>(replaceAll(text.substr(exponentAt + 1), "+", "")).value_or(0);
    }
    const auto point = text.find('.');
    int scale = 0;
    for (auto at = point + 1; point != std::string_view::npos && at < text.size() && isDigit(text[at]);
         ++at) {
        scale = text[at] != '0' ? static_cast<int>(at - point) : scale;
    }
    if (isNumber && scale == 0) {
        const auto whole = text.substr(0, std::min(point, exponentAt));
        const auto last = whole.find_last_not_of("0+-");
        if (last == std::string_view::npos) {
            return std::numeric_limits<int>::min();
        }
        scale = -static_cast<int>(whole.size() - last - 1);
    }
    return scale - exponent;
}

// Whether the number reads back the same from such a column. What is no number is left to the server.
template <typename Float>
bool survivesAs(std::string_view text) {
    const auto exact = parseNumber<long double>(text);
    const auto stored = parseNumber<Float>(text);
    if (!exact || !stored || !std::isfinite(*stored)) {
        return true;
    }
    std::array<char, longestScalarText> shortest{};
    const std::string_view readBack(shortest.data(), writeFloat(shortest.data(), *stored));
    return parseNumber<long double>(readBack) == exact || *stored == *exact ||
           (std::is_same_v<Float, float> && *stored == parseNumber<double>(text));
}

} // namespace

Result<void> checkRoom(std::string_view text, const ServerColumn& target) {
    const auto startsCharacter = [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80; };
    if (target.room && text.size() > *target.room &&
        std::cmp_greater(std::ranges::count_if(text, startsCharacter), *target.room)) {
        return wouldChange(text, target, "truncate a value that is too long");
    }
    return {};
}

RowLines::RowLines(std::span<const Column> sources, std::vector<ServerColumn> targets,
                   std::vector<std::string> constants, const TimeZone& zone, bool writesOffsets)
    : m_sources(sources.begin(), sources.end()),
      m_targets(std::move(targets)),
      m_constants(std::move(constants)),
      m_zone(zone),
      m_writesOffsets(writesOffsets) {
    for (const Column& source : sources) {
        m_cares.push_back(careFor(source, m_targets[m_cares.size()]));
    }
}

RowLines::Care RowLines::careFor(const Column& source, const ServerColumn& target) const {
    const std::string& format = source.format;
    if (target.isBinary || target.room) {
        return Care::Inspect;
    }
    if (target.kind == Kind::String || target.kind == Kind::Json) {
        return Care::Escape;
    }
    const bool isWhole = format.size() == 1 && std::string_view("csilCSIL").find(format) != std::string::npos;
    const bool isShorter = format.starts_with("d:") && target.kind == Kind::Decimal &&
                           (!target.scale || parseNumber<int>(split(format, ',').at(1)) <= target.scale);
    const bool fits = isShorter ||
                      (isWhole && target.scale.value_or(0) >= 0 &&
                       (target.kind == Kind::Integer || target.kind == Kind::Decimal)) ||
                      (format == "f" && target.kind == Kind::Float && !target.scale) ||
                      (format == "g" && target.kind == Kind::Double && !target.scale) ||
                      (format == "tdD" && target.kind == Kind::Date) ||
                      (format == "tsu:" && target.kind == Kind::Timestamp && target.scale == 6);
    return fits ? Care::None : format == "b" ? Care::Flag : Care::Inspect;
}

Result<void> RowLines::append(const Batch& batch, TextBuffer& out) {
    TextBuffer ending;
    for (std::size_t i = 0; i < m_constants.size(); ++i) {
        ending.append('\t');
        TRY(appendInspected(m_constants[i], m_targets[m_sources.size() + i], ending));
    }
    ending.append('\n');
    for (std::int64_t row = 0; row < batch.rowCount(); ++row) {
        for (std::size_t i = 0; i < m_sources.size(); ++i) {
            const ValueCodec& codec = m_sources[i].codec;
            const ArrowArray& array = batch.column(i);
            if (i > 0) {
                out.append('\t');
            }
            if (codec.isNull(array, row)) {
                out.append("\\N");
                continue;
            }
            if (m_cares[i] == Care::None) {
                codec.appendText(array, row, out);
                continue;
            }
            m_text.clear();
            codec.appendText(array, row, m_text);
            const std::string_view text = m_text.view();
            if (m_cares[i] == Care::Escape) {
                appendEscaped(text, out);
            } else if (m_cares[i] == Care::Flag) {
                out.append(text == "true" ? '1' : '0');
            } else if (m_targets[i].isBinary && m_sources[i].isBinary()) {
                const QByteArray raw = QByteArray::fromBase64({text.data(), std::ssize(text)});
                TRY(appendInspected({raw.begin(), raw.end()}, m_targets[i], out));
            } else {
                TRY(appendInspected(text, m_targets[i], out));
            }
        }
        out.append(ending.view());
    }
    return {};
}

Result<void> RowLines::appendInspected(std::string_view text, const ServerColumn& target,
                                       TextBuffer& out) const {
    if (target.isBinary) {
        const QByteArray hex = QByteArray::fromRawData(text.data(), std::ssize(text)).toHex();
        out.append("\\\\x");
        out.append({hex.begin(), hex.end()});
        return {};
    }
    TRY(checkRoom(text, target));
    if (target.scale && scaleOf(text, !holdsTimes(target)) > *target.scale) {
        return wouldChange(text, target, "truncate or round a value");
    }
    if ((target.kind == Kind::Float && !survivesAs<float>(text)) ||
        (target.kind == Kind::Double && !survivesAs<double>(text))) {
        return wouldChange(text, target, "round a value");
    }
    if (holdsTimes(target)) {
        return appendTime(text, target, out);
    }
    // PostgreSQL takes no point in an integer, even before zeros.
    if (target.kind == Kind::Integer && isDecimalNumber(text) &&
        text.find_first_of("eE") == std::string_view::npos) {
        text = text.substr(0, text.find('.'));
    }
    appendEscaped(text, out);
    return {};
}

Result<void> RowLines::appendTime(std::string_view text, const ServerColumn& target, TextBuffer& out) const {
    const auto time = WrittenTime::parse(text);
    if (!time) {
        // Servers guess at other forms, such as 01/02/03.
        if (!text.ends_with("infinity")) {
            return fitForAlerts(
                refuse("column {} takes times in ISO 8601, and a value is none", excerpt(target.name)),
                excerpt(text));
        }
        appendEscaped(text, out);
        return {};
    }
    const bool isInstant = target.kind == Kind::TimestampTz;
    const std::int64_t micros = isInstant ? time->inUtc(m_zone) : time->inZone(m_zone);
    char* at = out.room(longestScalarText);
    if (target.kind != Kind::Date) {
        out.commit(writeTimestamp(at, micros, microsPerSecond, isInstant && m_writesOffsets));
    } else if (micros % microsPerDay == 0) {
        out.commit(writeDate(at, static_cast<std::int32_t>(micros / microsPerDay)));
    } else {
        return wouldChange(text, target, "truncate a time of day");
    }
    return {};
}

} // namespace penstock
