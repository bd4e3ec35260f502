#include "plugins/connectors/warehouse/warehouse.h"

#include "plugins/connectors/warehouse/staged_rows.h"
#include "plugins/connectors/warehouse/table_edits.h"

namespace penstock {
namespace {

using Reader = std::unique_ptr<BatchReader>;

class Warehouse final : public Connection, public SqlEngine {
public:
    Warehouse(ConnectionContext context, std::unique_ptr<ScratchFolder> scratch,
              std::unique_ptr<DuckDatabase> database)
        : m_context(std::move(context)),
          m_scratch(std::move(scratch)),
          m_database(std::move(database)),
          m_catalog(m_context, *m_database, *m_scratch) {}

    SqlEngine* sqlEngine() override { return this; }
    const Dialect& dialect() const override { return standardDialect(); }
    Result<std::vector<TableVersion>> versionsRead() override { return m_catalog.versions(); }

    Result<Reader> query(const std::string& sql) override {
        return withTables(sql, [&](const Script& script) { return runScript(script); });
    }

    Result<std::string> freeze(const std::string& sql) override {
        std::string table = "temp.frozen_" + uniqueName();
        TRY(withLastSelect(sql, [&](const std::string& select) {
            return m_database->run(fmt::format("CREATE TEMP TABLE {} AS {}", table, select));
        }));
        return table;
    }

    Result<std::unique_ptr<StagedTable>> stage(const TableWrite& write) override {
        const auto replacement = TRY(planReplacement(write, m_catalog, *m_database));
        return withLastSelect(write.sql, [&](const std::string& select) {
            return stageRows(select, replacement, m_context.name, m_catalog, *m_database);
        });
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

    // Runs all but the last statement, and hands that to `work`.
    template <typename Work>
    auto withLastSelect(const std::string& sql, Work work) -> std::invoke_result_t<Work, const std::string&> {
        const auto statements = splitSqlStatements(sql);
        const std::string_view last = statements.empty() ? "" : statements.back();
        if (TRY(Script::read(last)).writes) {
            return invalid(
                "the last statement must give the rows, as SELECT does; this one writes a table itself");
        }
        if (statements.size() > 1) {
            const Reader reader = TRY(query(sql.substr(0, last.data() - sql.data())));
            TRY(drain(*reader));
        }
        return withTables(last, [&](const Script& script) { return work(script.statements.back().sql); });
    }

    Result<Reader> runScript(const Script& script) {
        std::optional<TableEdits> edits;
        if (script.writes) {
            TRY(edits.emplace(m_catalog, *m_database).load(script));
        }
        Reader reader;
        for (const auto& [sql, target] : script.statements) {
            if (const Reader earlier = std::exchange(reader, nullptr)) {
                TRY(drain(*earlier));
            }
            if (target) {
                TRY(m_catalog.createSchema(*target));
            }
            reader =
                TRY(m_database->read(sql, edits ? DuckDatabase::Rows::Whole : DuckDatabase::Rows::Streamed));
        }
        if (edits) {
            TRY(edits->save());
        }
        return reader;
    }

    ConnectionContext m_context;
    std::unique_ptr<ScratchFolder> m_scratch;
    std::unique_ptr<DuckDatabase> m_database;
    Catalog m_catalog;
};

} // namespace

Result<std::unique_ptr<Connection>> openWarehouse(const ConnectionContext& context) {
    TRY(createPrivateFolder(context.stateFolder));
    auto scratch = TRY(ScratchFolder::create(context.stateFolder / "scratch"));
    auto database = TRY(DuckDatabase::open({.spillFolder = scratch->plainPath() / "spill",
                                            .zone = context.zone,
                                            .memoryMiB = context.settings["memory_mib"].integer(),
                                            .threads = context.settings["threads"].integer(),
                                            .stop = context.stop}));
    return std::make_unique<Warehouse>(context, std::move(scratch), std::move(database));
}

} // namespace penstock
