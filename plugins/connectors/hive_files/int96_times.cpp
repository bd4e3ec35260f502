#include "core/model/text.h"
#include "plugins/connectors/hive_files/conversions.h"

#include <algorithm>
#include <arrow/io/file.h>
#include <cstring>
#include <limits>
#include <parquet/api/reader.h>
#include <parquet/api/writer.h>

namespace penstock {
namespace {

using parquet::schema::GroupNode;
using parquet::schema::NodePtr;
using Unit = parquet::LogicalType::TimeUnit;
__extension__ using Wide = __int128;

constexpr std::int64_t batchSize = 4096;
constexpr std::int64_t nanosecondsPerDay = 86'400'000'000'000;
constexpr std::int64_t julianDayOf1970 = 2'440'588;
constexpr std::int64_t julianDayOf10000 = 5'373'485;

// DuckDB keeps the two largest for infinity.
bool fitsTimestamp(Wide value) {
    constexpr Wide largest = std::numeric_limits<std::int64_t>::max();
    return value > -largest && value < largest;
}

struct JulianTime {
    std::int64_t nanosecondOfDay = 0;
    std::int32_t day = 0;

    explicit JulianTime(const parquet::Int96& stored) : day(static_cast<std::int32_t>(stored.value[2])) {
        std::memcpy(&nanosecondOfDay, stored.value.data(), sizeof nanosecondOfDay);
    }

    bool isUsual() const {
        return day >= 0 && day < julianDayOf10000 && nanosecondOfDay >= 0 &&
               nanosecondOfDay < nanosecondsPerDay;
    }

    Wide nanoseconds() const {
        const Wide exact = static_cast<Wide>(day - julianDayOf1970) * nanosecondsPerDay + nanosecondOfDay;
        // Spark adds the Julian epoch in 64 bits of microseconds. Its last 6,700 years overflow, and come
        // back when it reads them.
        const Wide wrapped = exact + (static_cast<Wide>(1000) << 64);
        return day < 0 && !fitsTimestamp(exact / 1000) ? wrapped : exact;
    }
};

// Calls `take(levelCount, definitions, repetitions, values)` for each batch of a column chunk.
template <typename Physical, typename Take>
void readChunk(parquet::ColumnReader& chunk, Take take) {
    auto& reader = static_cast<parquet::TypedColumnReader<Physical>&>(chunk);
    std::vector<std::int16_t> definitions(batchSize);
    std::vector<std::int16_t> repetitions(batchSize);
    const auto values = std::make_unique<std::array<typename Physical::c_type, batchSize>>();
    while (reader.HasNext()) {
        std::int64_t count = 0;
        const std::int64_t levels =
            reader.ReadBatch(batchSize, definitions.data(), repetitions.data(), values->data(), &count);
        take(levels, definitions.data(), repetitions.data(), std::span(*values).first(count));
    }
}

// What the INT96 values of a column need.
struct Needs {
    bool isUsual = true;
    bool hasNanoseconds = false;
    bool fitsNanoseconds = true;
    bool fitsMicroseconds = true;

    void add(const JulianTime& time) {
        isUsual &= time.isUsual();
        hasNanoseconds |= time.nanosecondOfDay % 1000 != 0;
        fitsNanoseconds &= fitsTimestamp(time.nanoseconds());
        fitsMicroseconds &= fitsTimestamp(time.nanoseconds() / 1000);
    }
};

Result<std::vector<Needs>> survey(parquet::ParquetFileReader& reader, const std::stop_token& stop) {
    const parquet::SchemaDescriptor& schema = *reader.metadata()->schema();
    std::vector<Needs> columns(schema.num_columns());
    for (int i = 0; i < schema.num_columns(); ++i) {
        Needs& needs = columns[i];
        const bool isTime = schema.Column(i)->physical_type() == parquet::Type::INT96;
        for (int group = 0; isTime && group < reader.metadata()->num_row_groups(); ++group) {
            if (stop.stop_requested()) {
                return fail(Error::Kind::Cancelled, "cancelled");
            }
            readChunk<parquet::Int96Type>(
                *reader.RowGroup(group)->Column(i), [&](auto, auto, auto, auto values) {
                    std::ranges::for_each(values,
                                          [&](const parquet::Int96& value) { needs.add(JulianTime(value)); });
                });
        }
        if (!(needs.hasNanoseconds ? needs.fitsNanoseconds : needs.fitsMicroseconds)) {
            return fitForAlerts(
                fail("column {} has {}", excerpt(schema.Column(i)->path()->ToDotString()),
                     needs.fitsMicroseconds
                         ? "both nanoseconds and times outside the years 1678 to 2261, and no type holds both"
                         : "a time that is too far off for any type"));
        }
    }
    return columns;
}

// A copy of a schema's node, which takes the needs of its leaves off the front of `columns`.
NodePtr retyped(const parquet::schema::Node& node, std::span<const Needs>& columns) {
    using parquet::schema::PrimitiveNode;
    if (node.is_group()) {
        const auto& group = static_cast<const GroupNode&>(node);
        std::vector<NodePtr> fields;
        for (int i = 0; i < group.field_count(); ++i) {
            fields.push_back(retyped(*group.field(i), columns));
        }
        return node.logical_type()->is_nested()
                   ? GroupNode::Make(node.name(), node.repetition(), fields, node.logical_type())
                   : GroupNode::Make(node.name(), node.repetition(), fields);
    }
    const auto& leaf = static_cast<const PrimitiveNode&>(node);
    const auto unit = columns.front().hasNanoseconds ? Unit::NANOS : Unit::MICROS;
    columns = columns.subspan(1);
    if (leaf.physical_type() == parquet::Type::INT96) {
        return PrimitiveNode::Make(node.name(), node.repetition(),
                                   parquet::LogicalType::Timestamp(false, unit), parquet::Type::INT64);
    }
    return PrimitiveNode::Make(node.name(), node.repetition(), node.logical_type(), leaf.physical_type(),
                               leaf.type_length());
}

template <typename Physical>
void copyAsIs(parquet::ColumnReader& from, parquet::ColumnWriter& to) {
    readChunk<Physical>(from, [&](auto levels, auto definitions, auto repetitions, auto values) {
        static_cast<parquet::TypedColumnWriter<Physical>&>(to).WriteBatch(levels, definitions, repetitions,
                                                                          values.data());
    });
}

void copyTimes(parquet::ColumnReader& from, parquet::ColumnWriter& to, const Needs& needs) {
    std::vector<std::int64_t> times(batchSize);
    readChunk<parquet::Int96Type>(from, [&](auto levels, auto definitions, auto repetitions, auto values) {
        std::ranges::transform(values, times.begin(), [&](const parquet::Int96& value) {
            return static_cast<std::int64_t>(JulianTime(value).nanoseconds() /
                                             (needs.hasNanoseconds ? 1 : 1000));
        });
        static_cast<parquet::Int64Writer&>(to).WriteBatch(levels, definitions, repetitions, times.data());
    });
}

void copyChunk(parquet::ColumnReader& from, parquet::ColumnWriter& to, const Needs& needs) {
    switch (from.type()) {
    case parquet::Type::BOOLEAN:
        return copyAsIs<parquet::BooleanType>(from, to);
    case parquet::Type::INT32:
        return copyAsIs<parquet::Int32Type>(from, to);
    case parquet::Type::INT64:
        return copyAsIs<parquet::Int64Type>(from, to);
    case parquet::Type::FLOAT:
        return copyAsIs<parquet::FloatType>(from, to);
    case parquet::Type::DOUBLE:
        return copyAsIs<parquet::DoubleType>(from, to);
    case parquet::Type::BYTE_ARRAY:
        return copyAsIs<parquet::ByteArrayType>(from, to);
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
        return copyAsIs<parquet::FLBAType>(from, to);
    default:
        return copyTimes(from, to, needs);
    }
}

} // namespace

// Arrow's own reader cuts nanoseconds or overflows, by the unit asked for, so this takes the stored values.
Result<void> rewriteInexactInt96(const Path& parquet, const Path& copy, const std::stop_token& stop) {
    const auto reader = parquet::ParquetFileReader::OpenFile(parquet);
    const std::vector<Needs> columns = TRY(survey(*reader, stop));
    if (std::ranges::all_of(columns,
                            [](const Needs& needs) { return needs.isUsual && !needs.hasNanoseconds; })) {
        return {};
    }
    std::span<const Needs> unused = columns;
    const NodePtr root = retyped(*reader->metadata()->schema()->group_node(), unused);
    PARQUET_ASSIGN_OR_THROW(const auto file, arrow::io::FileOutputStream::Open(copy));
    const auto writer = parquet::ParquetFileWriter::Open(file, std::static_pointer_cast<GroupNode>(root),
                                                         parquet::WriterProperties::Builder()
                                                             .compression(arrow::Compression::SNAPPY)
                                                             ->disable_write_page_index()
                                                             ->build());
    for (int group = 0; group < reader->metadata()->num_row_groups(); ++group) {
        parquet::RowGroupWriter& rows = *writer->AppendRowGroup();
        for (int i = 0; i < std::ssize(columns); ++i) {
            if (stop.stop_requested()) {
                return fail(Error::Kind::Cancelled, "cancelled");
            }
            copyChunk(*reader->RowGroup(group)->Column(i), *rows.NextColumn(), columns[i]);
        }
    }
    writer->Close();
    PARQUET_THROW_NOT_OK(file->Close());
    if (writer->metadata()->num_rows() != reader->metadata()->num_rows()) {
        return fitForAlerts(fail("its pages hold {}, but its footer says {}",
                                 counted(writer->metadata()->num_rows(), "row"),
                                 grouped(reader->metadata()->num_rows())));
    }
    return {};
}

} // namespace penstock
