#include "plugins/connectors/database/text_result.h"

#include "core/model/text.h"
#include "plugins/connectors/database/time_values.h"

namespace penstock {
namespace {

constexpr std::int64_t mostRows = 2048;
constexpr std::size_t mostBytes = std::size_t{16} << 20U;

std::optional<__int128> parseDecimal(std::string_view text, int scale) {
    constexpr int mostDigits = 38;
    const bool isNegative = text.starts_with('-');
    __int128 value = 0;
    int digits = 0;
    std::optional<int> fraction;
    for (const char c : text.substr(isNegative ? 1 : 0)) {
        if (c == '.' && !fraction) {
            fraction = 0;
            continue;
        }
        digits += value != 0 || c != '0' ? 1 : 0;
        if (!isDigit(c) || digits > mostDigits) {
            return std::nullopt;
        }
        value = value * 10 + (c - '0');
        fraction = fraction ? std::optional(*fraction + 1) : std::nullopt;
    }
    return fraction.value_or(0) == scale ? std::optional(isNegative ? -value : value) : std::nullopt;
}

/// One column's buffers, as Arrow lays them out.
class ColumnBuilder {
public:
    explicit ColumnBuilder(std::string_view format)
        : m_format(format),
          m_isText(format == "u" || format == "z" || format == numberTextFormat),
          m_scale(parseNumber<int>(format.substr(format.find(',') + 1)).value_or(0)) {
        if (m_isText) {
            put(std::int32_t{0});
        }
    }

    /// False if the type has no such value.
    bool add(const std::optional<std::string_view>& text, const TimeZone& zone) {
        if (m_rows % 8 == 0) {
            m_validity.push_back(0);
        }
        m_validity.back() |= (text ? 1U : 0U) << (m_rows % 8U);
        const bool isValid = addValue(text.value_or(""), zone) || !text;
        ++m_rows;
        return isValid;
    }

    ArrowArray* array() {
        m_buffers = {m_validity.data(), m_values.data(), m_bytes.data()};
        m_array.length = static_cast<std::int64_t>(m_rows);
        m_array.null_count = -1;
        m_array.n_buffers = m_isText ? 3 : 2;
        m_array.buffers = m_buffers.data();
        m_array.release = [](ArrowArray* array) { array->release = nullptr; };
        return &m_array;
    }

private:
    template <typename T>
    void put(const T& value) {
        m_values.append(reinterpret_cast<const char*>(&value), sizeof(T));
    }

    template <typename T>
    bool putIfAny(const std::optional<T>& value) {
        put(value.value_or(T()));
        return value.has_value();
    }

    // Always adds one, so that a NULL has its place.
    bool addValue(std::string_view text, const TimeZone& zone) {
        if (m_isText) {
            m_bytes += text;
            put(static_cast<std::int32_t>(m_bytes.size()));
            return true;
        }
        switch (m_format.front()) {
        case 'b':
            m_values.resize(m_rows / 8 + 1);
            m_values.back() = static_cast<char>(m_values.back() | (text == "t" ? 1 : 0) << (m_rows % 8));
            return true;
        case 's':
            return putIfAny(parseNumber<std::int16_t>(text));
        case 'i':
            return putIfAny(parseNumber<std::int32_t>(text));
        case 'l':
            return putIfAny(parseNumber<std::int64_t>(text));
        case 'L':
            return putIfAny(parseNumber<std::uint64_t>(text));
        case 'f':
            return putIfAny(parseNumber<float>(text));
        case 'g':
            return putIfAny(parseNumber<double>(text));
        case 'd':
            return putIfAny(parseDecimal(text, m_scale));
        default:
            return m_format == "tdD" ? addTime<std::int32_t>(text, microsPerDay, zone)
                                     : addTime<std::int64_t>(text, 1, zone);
        }
    }

    template <typename Count>
    bool addTime(std::string_view text, std::int64_t unit, const TimeZone& zone) {
        if (text.ends_with("infinity")) {
            put(static_cast<Count>((text.starts_with('-') ? -1 : 1) * std::numeric_limits<Count>::max()));
            return true;
        }
        const auto time = m_format == "ttu" ? WrittenTime::parse("1970-01-01 " + std::string(text))
                                            : WrittenTime::parse(text);
        const bool isInstant = m_format == "tsu:UTC";
        put(static_cast<Count>(!time ? 0 : (isInstant ? time->inUtc(zone) : time->clock) / unit));
        return time && !(isInstant && time->isAmbiguous(zone));
    }

    std::string_view m_format;
    bool m_isText;
    int m_scale;
    std::size_t m_rows = 0;
    std::vector<std::uint8_t> m_validity;
    std::string m_values;
    std::string m_bytes;
    std::array<const void*, 3> m_buffers{};
    ArrowArray m_array{};
};

struct BatchBuffers {
    std::vector<ColumnBuilder> columns;
    std::vector<ArrowArray*> children;
    const void* validity = nullptr;
};

Batch batchOf(std::unique_ptr<BatchBuffers> buffers, std::int64_t rows) {
    for (ColumnBuilder& column : buffers->columns) {
        buffers->children.push_back(column.array());
    }
    ArrowArray array{};
    array.length = rows;
    array.n_buffers = 1;
    array.buffers = &buffers->validity;
    array.n_children = std::ssize(buffers->children);
    array.children = buffers->children.data();
    array.private_data = buffers.release();
    array.release = [](ArrowArray* released) {
        delete static_cast<BatchBuffers*>(released->private_data);
        released->release = nullptr;
    };
    return Batch(array);
}

Failure unreadable(const Column& column, std::string_view value, const TimeZone& zone) {
    if (const auto time = WrittenTime::parse(value); time && time->isAmbiguous(zone)) {
        return fitForAlerts(
            refuse("column {} holds a time that came twice in {}, and the server does not say "
                   "which; read it from a pipeline with `timezone: UTC`",
                   excerpt(column.name), zone.name()),
            excerpt(value));
    }
    return fitForAlerts(
        refuse("column {} holds a value that is no {}; in a query, cast it to text or turn it "
               "into NULL",
               excerpt(column.name),
               column.format == "ttu"           ? "time of day"
               : column.format.starts_with('t') ? "date of the years 0 to 9999"
                                                : "finite number of at most 38 digits"),
        excerpt(value));
}

class TextReader final : public BatchReader {
public:
    TextReader(std::unique_ptr<TextResult> result, std::vector<Column> columns, TimeZone zone)
        : m_result(std::move(result)), m_columns(std::move(columns)), m_zone(zone) {}
    TextReader(TextReader&&) = delete;
    ~TextReader() override {
        if (!m_hasEnded) {
            m_result->abandon();
        }
    }

    /// So that a short result is over, and its statement's errors known, before anyone reads it.
    Result<void> readAhead() {
        m_ahead = TRY(next());
        return {};
    }

    const std::vector<Column>& columns() const override { return m_columns; }

    Result<std::optional<Batch>> next() override {
        if (m_ahead || m_hasEnded) {
            return std::exchange(m_ahead, std::nullopt);
        }
        auto buffers = std::make_unique<BatchBuffers>();
        for (const Column& column : m_columns) {
            buffers->columns.emplace_back(column.format);
        }
        TextResult::Values values(m_columns.size());
        std::int64_t rows = 0;
        for (std::size_t bytes = 0; rows < mostRows && bytes < mostBytes; ++rows) {
            if (!TRY(m_result->nextRow(values))) {
                m_hasEnded = true;
                break;
            }
            for (std::size_t i = 0; i < values.size(); ++i) {
                if (!buffers->columns[i].add(values[i], m_zone)) {
                    return unreadable(m_columns[i], *values[i], m_zone);
                }
                bytes += values[i].value_or("").size();
            }
        }
        return rows > 0 ? std::optional(batchOf(std::move(buffers), rows)) : std::nullopt;
    }

private:
    std::unique_ptr<TextResult> m_result;
    std::vector<Column> m_columns;
    TimeZone m_zone;
    std::optional<Batch> m_ahead;
    bool m_hasEnded = false;
};

} // namespace

Result<std::unique_ptr<BatchReader>> readAsBatches(std::unique_ptr<TextResult> result,
                                                   const std::vector<TextResult::Field>& fields,
                                                   const TimeZone& zone) {
    std::vector<Column> columns;
    for (const auto& [name, format] : fields) {
        columns.push_back(TRY(Column::of(name, format)));
    }
    auto reader = std::make_unique<TextReader>(std::move(result), std::move(columns), zone);
    TRY(reader->readAhead());
    return reader;
}

} // namespace penstock
