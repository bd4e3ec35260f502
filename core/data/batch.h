#pragma once

#include "core/data/value_codec.h"

#include <optional>
#include <span>

namespace penstock {

struct Column {
    std::string name;
    ValueCodec codec;
    std::string format{};           ///< Arrow's format string for its values, or `numberTextFormat`.
    std::string indexFormat{};      ///< If the values are in a dictionary, that of the positions in it.
    std::vector<Column> children{}; ///< The parts of a nested type.

    /// For a format without children.
    static Result<Column> of(const std::string& name, const std::string& format);

    bool isBinary() const { return format == "z" || format == "Z"; }
    bool isNested() const { return format.starts_with('+') && !format.starts_with("+u"); }
};

/// The columns of a struct schema, which the caller goes on owning.
Result<std::vector<Column>> columnsOf(const ArrowSchema& schema);

/// The position of `name`, found exactly or else ignoring case. The error suggests a near name.
Result<std::size_t> findColumnName(std::span<const std::string> names, std::string_view name);

template <typename Columns>
Result<std::size_t> positionOfColumn(const Columns& columns, std::string_view name) {
    std::vector<std::string> names;
    for (const auto& column : columns) {
        names.push_back(column.name);
    }
    return findColumnName(names, name);
}

/// Some rows in Arrow's layout. It may outlive its reader, and move between threads.
class Batch {
public:
    /// Takes over a struct array without an offset.
    explicit Batch(const ArrowArray& rows) : m_rows(rows) {}
    Batch(Batch&& other) noexcept : m_rows(std::exchange(other.m_rows, {})) {}
    Batch& operator=(Batch&& other) noexcept {
        std::swap(m_rows, other.m_rows);
        return *this;
    }
    ~Batch();

    std::int64_t rowCount() const { return m_rows.length; }
    const ArrowArray& column(std::size_t index) const { return *m_rows.children[index]; }

private:
    ArrowArray m_rows;
};

/// The result of a query, streamed. For one thread at a time.
class BatchReader {
public:
    virtual ~BatchReader() = default;

    /// None for a statement that returns no rows.
    virtual const std::vector<Column>& columns() const = 0;
    /// The next rows, or nothing at the end. A result that was cut short ends with an error instead.
    virtual Result<std::optional<Batch>> next() = 0;
};

using TextRow = std::vector<std::optional<std::string>>;

/// One row as text, with NULL as nothing.
TextRow textRow(std::span<const Column> columns, const Batch& batch, std::int64_t row);
/// The rest of a small result as text.
Result<std::vector<TextRow>> readAllRows(BatchReader& reader);
/// Reads the rest of a result for its errors and effects, and counts the rows.
Result<std::int64_t> drain(BatchReader& reader);

} // namespace penstock
