#include "plugins/connectors/warehouse/warehouse.h"

#include "plugins/connectors/warehouse/frozen_rows.h"
#include "plugins/connectors/warehouse/sink/warehouse_sink.h"
#include "plugins/connectors/warehouse/staged_rows.h"
#include "plugins/connectors/warehouse/tables/footer_counts.h"
#include "plugins/connectors/warehouse/warehouse_session.h"

namespace penstock {
namespace {

using Reader = std::unique_ptr<BatchReader>;
using Edits = std::unique_ptr<TableEdits>;

std::optional<ColumnType::Kind> kindOf(const std::string& type) {
    if (type.ends_with("INT") || type.ends_with("INTEGER")) {
        return ColumnType::Kind::Integer;
    }
    const auto known =
        ColumnType::parse(type == "TIMESTAMP_S" || type == "TIMESTAMP_MS" ? "timestamp" : type);
    return known ? std::optional(known->kind) : std::nullopt;
}

class Warehouse final : public Connection, public SqlEngine {
public:
    explicit Warehouse(std::unique_ptr<WarehouseSession> session) : m_session(std::move(session)) {}

    SqlEngine* sqlEngine() override { return this; }
    TableSink* tableSink() override { return m_sink.get(); }
    const Dialect& dialect() const override { return standardDialect(); }
    Result<std::vector<TableVersion>> versionsRead() override { return m_catalog.versions(); }

    Result<Reader> query(const std::string& sql) override {
        return withTables(sql, [&](const Script& script) -> Result<Reader> {
            const Edits edits = TRY(loadEdits(script));
            Reader reader = TRY(run(script));
            if (edits) {
                TRY(edits->save());
            }
            return reader;
        });
    }

    Result<std::vector<TypedColumn>> typedColumns(const std::string& relation) override {
        return withTables(
            "FROM " + relation + " LIMIT 0", [&](const Script& script) -> Result<std::vector<TypedColumn>> {
                std::vector<TypedColumn> columns;
                for (const auto& [name, type] : TRY(m_database.describe(script.statements.front().sql))) {
                    columns.push_back({name, type, kindOf(type)});
                }
                return columns;
            });
    }

    Result<std::optional<StoredCounts>> storedCounts(const std::string& relation,
                                                     const std::string& where) override {
        TRY(m_catalog.attach(TRY(Script::read("FROM " + relation + " LIMIT 0"))));
        const LinkedFiles* files = m_catalog.filesOf(relation);
        return files != nullptr ? footerCounts(*files, where, m_database) : std::nullopt;
    }

    Result<std::string> freeze(const std::string& sql) override {
        return withLastSelect(sql, [&](const std::string& select, const Edits& edits) -> Result<std::string> {
            std::string relation = TRY(freezeRows(select, m_session->scratch->plainPath(), m_database));
            if (edits) {
                TRY(edits->save());
            }
            return relation;
        });
    }

    Result<std::unique_ptr<StagedTable>> stage(const TableWrite& write) override {
        const auto replacement = TRY(planReplacement(write, m_catalog, m_database));
        return withLastSelect(write.sql, [&](const std::string& select, Edits edits) {
            return stageRows(select, replacement, std::move(edits), m_session->context.name, m_catalog,
                             m_database);
        });
    }

    Result<void> dropPartitionsBefore(const TableName& table, Date date) override {
        return m_catalog.foldersOf(table).dropPartitionsBefore(table, date);
    }

private:
    template <typename Work>
    auto withTables(std::string_view sql, Work work) -> std::invoke_result_t<Work, const Script&> {
        const Script script = TRY(Script::read(sql));
        if (script.statements.empty()) {
            return invalid("there is no SQL to run");
        }
        TRY(m_catalog.attach(script));
        auto result = work(script);
        if (!result) {
            return Failure(m_catalog.explain(std::move(result.error()), script));
        }
        return result;
    }

    // Runs all but the last statement, and hands that to `work`, with the edits of the others still unsaved.
    template <typename Work>
    auto withLastSelect(const std::string& sql, Work work) -> std::invoke_result_t<Work, std::string, Edits> {
        const auto statements = splitSqlStatements(sql);
        const std::string_view last = statements.empty() ? "" : statements.back();
        if (TRY(Script::read(last)).writes) {
            return invalid(
                "the last statement must give the rows, as SELECT does; this one writes a table itself");
        }
        Edits edits;
        // These run before the last one's sources are opened, since they may write the files.
        if (statements.size() > 1) {
            TRY(withTables(sql.substr(0, last.data() - sql.data()),
                           [&](const Script& script) -> Result<void> {
                               edits = TRY(loadEdits(script));
                               TRY(drain(*TRY(run(script))));
                               return {};
                           }));
        }
        return withTables(
            last, [&](const Script& script) { return work(script.statements.back().sql, std::move(edits)); });
    }

    // Null for a script that writes no table.
    Result<Edits> loadEdits(const Script& script) {
        if (!script.writes) {
            return nullptr;
        }
        if (m_catalog.isEditing()) {
            return invalid("no table can be written while new rows wait to be committed");
        }
        auto edits = std::make_unique<TableEdits>(m_catalog, m_database);
        TRY(edits->load(script));
        return edits;
    }

    // Gives the rows of the last statement.
    Result<Reader> run(const Script& script) {
        Reader reader;
        for (const Script::Statement& statement : script.statements) {
            if (const Reader earlier = std::exchange(reader, nullptr)) {
                TRY(drain(*earlier));
            }
            TRY(m_catalog.requireNoStandIn(statement, script));
            if (statement.target) {
                TRY(m_catalog.createSchema(*statement.target));
            }
            reader = TRY(m_database.read(statement.sql, script.writes ? DuckDatabase::Rows::Whole
                                                                      : DuckDatabase::Rows::Streamed));
        }
        return reader;
    }

    std::unique_ptr<WarehouseSession> m_session;
    DuckDatabase& m_database = *m_session->database;
    Catalog& m_catalog = m_session->catalog;
    std::unique_ptr<TableSink> m_sink = warehouseSink(m_session->context);
};

} // namespace

Result<std::unique_ptr<Connection>> openWarehouse(const ConnectionContext& context) {
    return std::make_unique<Warehouse>(TRY(WarehouseSession::open(context)));
}

} // namespace penstock
