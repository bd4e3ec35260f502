#include "plugins/connectors/hive/tables/staged_overwrite.h"

#include "core/model/log.h"
#include "plugins/connectors/hive/tables/fitted_rows.h"
#include "plugins/connectors/hive/tables/scratch_table.h"
#include "plugins/connectors/hive/tables/write_marks.h"

#include <ranges>

namespace penstock {
namespace {

constexpr const char* nullPartition = "__HIVE_DEFAULT_PARTITION__";

TableShape newTableFor(std::vector<TypedColumn> given, std::span<const PartitionValue> partition,
                       HiveFlavour flavour) {
    std::erase_if(given, [&](const TypedColumn& column) {
        return findNamed(partition, column.name, &PartitionValue::column) != nullptr;
    });
    for (const auto& [name, value] : partition) {
        using enum SqlValue::Type;
        given.push_back(hiveColumn(name,
                                   value.type == Date      ? "date"
                                   : value.type == Integer ? "bigint"
                                                           : "string",
                                   flavour));
    }
    return {std::move(given), partition.size()};
}

class StagedOverwrite final : public StagedTable {
public:
    StagedOverwrite(HiveSession& session, StandIns& standIns, const Overwrite& overwrite)
        : m_session(session),
          m_sql(session.dialect()),
          m_standIns(standIns),
          m_load(overwrite.load),
          m_isInCurrent(overwrite.isInCurrent),
          m_target(m_sql.quoteTable(m_load.table)) {}
    StagedOverwrite(StagedOverwrite&&) = delete;
    ~StagedOverwrite() override { withdrawStandIns(); }

    Result<void> compute(const std::function<Result<std::string>()>& prepare) {
        const auto existing = TableShape::of(m_session, m_target);
        if (!existing && existing.error().kind != Error::Kind::NotFound) {
            return Failure(existing.error());
        }
        m_exists = existing.has_value();
        if (m_exists) {
            TRY(TRY(WriteMarks::read(m_session, m_load.table)).allow(m_load));
        } else {
            TRY(createDatabaseIfMissing());
        }
        m_select = TRY(prepare());
        m_rows = TRY(ScratchTable::create(m_session, m_load.table.schema, m_select));
        const auto given = TRY(TableShape::of(m_session, m_rows->quoted())).columns;
        m_shape = existing.value_or(newTableFor(given, m_load.partition, m_session.flavour()));
        m_fitted = TRY(FittedRows::of(given, m_shape, m_load, m_sql));
        m_count = TRY(m_fitted.check(m_session, m_rows->quoted()));
        m_relation = {m_rows->name().schema, m_rows->name().name + "_fitted"};
        m_standIns[m_relation] = {m_relation, false, newRows(), m_shape.columns};
        return {};
    }

    std::string relation() const override { return m_sql.quoteTable(m_relation); }
    std::string recipe() const override {
        return "(" + m_fitted.select("(" + m_select + ") AS computed") + ")";
    }
    std::int64_t rowCount() const override { return m_count; }

    Result<void> showInSession() override {
        const std::string kept = m_exists && !m_load.partition.empty()
                                     ? fmt::format("SELECT * FROM {} WHERE NOT ({}) UNION ALL ", m_target,
                                                   m_fitted.isInPartition())
                                     : "";
        m_standIns[m_load.table] = {m_load.table, m_isInCurrent, kept + newRows(), m_shape.columns};
        return {};
    }

    Result<TableVersion> commit() override {
        withdrawStandIns();
        const Path locks = hiveStateFolder(m_session, "tables");
        TRY(createFolders(locks));
        const FileLock lock = TRY(FileLock::acquire(locks / m_load.table.text(), m_session.context().stop));
        if (!m_exists) {
            TRY(createTable());
        }
        WriteMarks marks = TRY(WriteMarks::read(m_session, m_load.table));
        TRY(marks.allow(m_load));
        const auto drops = TRY(dropsOfEmptiedPartitions());

        // Spark empties the table before it writes, so from here on a stop would only do harm.
        TRY(marks.begin(m_session, m_load));
        log::info("overwriting {} from {}", m_load.table.text(), m_rows->name().text());
        TRY(m_rows->keepThrough([&] { return m_session.insist(insertSql()); }));
        for (const std::string& drop : drops) {
            TRY(m_session.insist(drop));
        }
        TRY(marks.end(m_session, m_load));
        m_rows.reset();
        return TableVersion{m_session.context().name, m_load.table.text(), marks.version()};
    }

private:
    std::string newRows() const { return m_fitted.select(m_rows->quoted()); }

    void withdrawStandIns() {
        m_standIns.erase(m_relation);
        m_standIns.erase(m_load.table);
    }

    // IF NOT EXISTS alone would need the right to create one.
    Result<void> createDatabaseIfMissing() {
        const std::string& name = m_load.table.schema;
        const auto like = TRY(m_session.ask("SHOW DATABASES LIKE " + m_sql.quoteString(name)));
        const bool exists = std::ranges::contains(like, TextRow{name});
        return exists ? Result<void>()
                      : m_session.run("CREATE DATABASE IF NOT EXISTS " + m_sql.quoteName(name));
    }

    Result<void> createTable() {
        const auto declared = [&](std::span<const TypedColumn> columns) {
            std::vector<std::string> items;
            for (const TypedColumn& column : columns) {
                items.push_back(m_sql.quoteName(column.name) + " " + column.type);
            }
            return "(" + join(items, ", ") + ")";
        };
        const std::string stored = declared(m_shape.stored());
        const std::string partitioning =
            m_shape.partitionColumns > 0 ? "PARTITIONED BY " + declared(m_shape.partitioning()) : "";
        // Hive cannot read a table in Spark's own format, and the one that it can has no TIMESTAMP_NTZ.
        const std::string format = m_session.flavour() == HiveFlavour::Hive ? partitioning + " STORED AS ORC"
                                   : stored.contains("timestamp_ntz") ? "USING parquet " + partitioning
                                                                      : partitioning + " STORED AS PARQUET";
        TRY(m_session.run(fmt::format("CREATE TABLE IF NOT EXISTS {} {} {}", m_target, stored, format)));
        // Another task may have been first, and INSERT goes by position.
        const TableShape made = TRY(TableShape::of(m_session, m_target));
        const auto isSame = [](const TypedColumn& a, const TypedColumn& b) {
            return equalsIgnoringCase(a.name, b.name) && equalsIgnoringCase(a.type, b.type);
        };
        if (!std::ranges::equal(made.columns, m_shape.columns, isSame)) {
            return fitForAlerts(fail("{} was created meanwhile, with other columns", m_load.table.text()));
        }
        return {};
    }

    // The partition's columns with their values, then the names of those whose values come from the rows.
    std::pair<std::vector<std::string>, std::vector<std::string>> partitionParts() const {
        std::vector<std::string> fixed;
        std::vector<std::string> dynamic;
        for (const TypedColumn& column : m_shape.partitioning()) {
            const std::string name = m_sql.quoteName(column.name);
            if (const auto* part = findNamed(m_load.partition, column.name, &PartitionValue::column)) {
                fixed.push_back(name + " = " + m_sql.quoteString(part->value.text));
            } else {
                dynamic.push_back(name);
            }
        }
        return {fixed, dynamic};
    }

    std::string insertSql() const {
        auto [parts, dynamic] = partitionParts();
        parts.append_range(dynamic);
        return fmt::format("INSERT OVERWRITE TABLE {} {}{}", m_target,
                           parts.empty() ? "" : "PARTITION (" + join(parts, ", ") + ") ",
                           m_fitted.selectForInsert(m_rows->quoted()));
    }

    // Where the rows choose their partitions, INSERT OVERWRITE leaves alone those that get none.
    Result<std::vector<std::string>> dropsOfEmptiedPartitions() {
        const auto [fixed, dynamic] = partitionParts();
        std::vector<std::string> drops;
        if (dynamic.empty()) {
            return drops;
        }
        TRY(m_session.run("SET hive.exec.dynamic.partition.mode=nonstrict"));
        const std::string distinct = "SELECT DISTINCT " + join(dynamic, ", ");
        const auto filled = TRY(m_session.ask(fmt::format("{} FROM ({}) AS fitted", distinct, newRows())));
        for (const TextRow& values : TRY(m_session.ask(
                 fmt::format("{} FROM {} WHERE {}", distinct, m_target, m_fitted.isInPartition())))) {
            const auto isSame = [&](const TextRow& other) {
                // Empty text is stored as NULL is, and Hive reads both back as the partition's name.
                const auto textOf = [](const auto& value) {
                    return value == nullPartition ? "" : value.value_or("");
                };
                return std::ranges::equal(values, other, {}, textOf, textOf);
            };
            if (std::ranges::none_of(filled, isSame)) {
                std::vector<std::string> parts = fixed;
                for (const auto& [name, value] : std::views::zip(dynamic, values)) {
                    parts.push_back(name + " = " + m_sql.quoteString(value.value_or(nullPartition)));
                }
                drops.push_back(
                    fmt::format("ALTER TABLE {} DROP IF EXISTS PARTITION ({})", m_target, join(parts, ", ")));
            }
        }
        return drops;
    }

    HiveSession& m_session;
    const Dialect& m_sql;
    StandIns& m_standIns;
    TableLoad m_load;
    bool m_isInCurrent;
    std::string m_target; ///< Quoted.
    bool m_exists = false;
    std::string m_select;
    std::unique_ptr<ScratchTable> m_rows;
    TableShape m_shape;
    FittedRows m_fitted;
    std::int64_t m_count = 0;
    TableName m_relation;
};

} // namespace

Result<std::unique_ptr<StagedTable>> stageOverwrite(HiveSession& session, StandIns& standIns,
                                                    const Overwrite& overwrite) {
    auto staged = std::make_unique<StagedOverwrite>(session, standIns, overwrite);
    TRY(staged->compute(overwrite.prepare));
    return staged;
}

} // namespace penstock
