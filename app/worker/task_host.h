#pragma once

#include "app/connections.h"
#include "plugins/api/task.h"
#include "scheduler/process/work_order.h"

namespace penstock {

/// What the task of a work order may use.
class TaskHost : public Host {
public:
    /// `order` must outlive it.
    TaskHost(const WorkOrder& order, const std::stop_token& stop);

    const PluginCatalog& plugins() const { return m_connections.plugins(); }
    const RunContext& run() const override { return m_order.run; }
    const std::string& taskName() const override { return m_order.taskName; }
    const TaskReport& upstream() const override { return m_order.upstream; }
    Path stateFolder() const override { return m_order.project.layout().stateFolder(); }
    std::stop_token stop() const override { return m_stop; }

    const Setting& connections() const override { return m_order.project.connections(); }
    Result<SqlEngine*> sqlEngine(const std::string& connection) override {
        return m_connections.sqlEngine(connection.empty() ? m_order.connection : connection);
    }
    Result<TableSink*> tableSink(const std::string& connection) override {
        return m_connections.tableSink(connection.empty() ? m_order.connection : connection);
    }
    Result<RowStore*> rowStore(const std::string& connection) override {
        return m_connections.rowStore(connection);
    }
    Result<FileStore*> fileStore(const std::string& root) { return m_connections.fileStore(root); }
    Result<ServedTable> servedTable(const std::string& name) const override;
    Result<std::unique_ptr<Counter>> counter(const std::string& name) const override;

    Result<std::string> renderText(std::string_view text) const override {
        return penstock::renderText(text, m_values);
    }
    /// For glob(3), in which the values match only themselves.
    Result<std::string> renderPattern(std::string_view text) const {
        return penstock::renderText(text, m_values, escapeForGlob);
    }
    Result<std::string> renderSql(std::string_view sql, const Dialect& dialect) const override {
        return penstock::renderSql(sql, m_values, dialect);
    }
    Result<SqlValue> renderValue(const Setting& scalar) const override {
        return penstock::renderValue(scalar, m_values);
    }

    void progress(std::string_view text) override;

private:
    const WorkOrder& m_order;
    TemplateValues m_values;
    std::stop_token m_stop;
    Connections m_connections;
    std::string m_step;
    std::chrono::steady_clock::time_point m_shownAt;
};

} // namespace penstock
