#include "app/worker/worker.h"

#include "app/connections.h"
#include "app/worker/sql_task.h"
#include "app/worker/sql_wait.h"
#include "core/io/stop_signals.h"
#include "core/model/log.h"
#include "quality/check.h"
#include "scheduler/process/attempt_files.h"
#include "scheduler/process/work_order.h"

namespace penstock {
namespace {

class WorkerHost final : public Host {
public:
    WorkerHost(const WorkOrder& order, Path progressFile, const std::stop_token& stop)
        : m_order(order),
          m_values(TemplateValues::of(order.run).with("", order.values)),
          m_progressFile(std::move(progressFile)),
          m_stop(stop),
          m_connections(order.project, m_values, order.project.layout().runScratch(order.run.id), stop) {}

    const PluginCatalog& plugins() const { return m_connections.plugins(); }

    const RunContext& run() const override { return m_order.run; }
    const TaskReport& upstream() const override { return m_order.upstream; }
    Path stateFolder() const override { return m_order.project.layout().stateFolder(); }
    std::stop_token stop() const override { return m_stop; }

    Result<SqlEngine*> sqlEngine(const std::string& connection) override {
        return m_connections.sqlEngine(connection.empty() ? m_order.connection : connection);
    }
    Result<RowStore*> rowStore(const std::string& connection) override {
        return m_connections.rowStore(connection);
    }
    Result<ServedTable> servedTable(const std::string& name) const override {
        return m_order.project.servedTable(name);
    }

    Result<std::string> renderText(std::string_view text) const override {
        return penstock::renderText(text, m_values);
    }
    Result<std::string> renderSql(std::string_view sql, const Dialect& dialect) const override {
        return penstock::renderSql(sql, m_values, dialect);
    }
    Result<SqlValue> renderValue(const Setting& scalar) const override {
        return penstock::renderValue(scalar, m_values);
    }

    void progress(std::string_view text) override {
        // A new step shows at once. A count within a step, whose first word stays the same, can wait.
        constexpr std::chrono::milliseconds interval(100);
        const auto now = std::chrono::steady_clock::now();
        const auto step = text.substr(0, text.find(' '));
        if (step != m_step || now - m_shownAt >= interval) {
            m_step = step;
            m_shownAt = now;
            std::ignore = writeFile(m_progressFile, text);
        }
    }

private:
    const WorkOrder& m_order;
    TemplateValues m_values;
    Path m_progressFile;
    std::stop_token m_stop;
    Connections m_connections;
    std::string m_step;
    std::chrono::steady_clock::time_point m_shownAt;
};

Result<void> runTask(const WorkOrder& order, const AttemptFiles& files, const std::stop_token& stop,
                     TaskReport& report) {
    if (order.kind == "wait") {
        return waitForSql(
            order.settings["wait"],
            [&] { return std::make_unique<WorkerHost>(order, files.progress(), stop); }, stop);
    }
    WorkerHost host(order, files.progress(), stop);
    if (order.kind == "sql") {
        return SqlTask().run(order.settings, host, report);
    }
    const std::unique_ptr<Task> task =
        order.kind == "check" ? std::make_unique<CheckTask>() : TRY(host.plugins().createTask(order.kind));
    return task->run(order.settings[order.kind], host, report);
}

Outcome outcomeOf(Error::Kind kind) {
    switch (kind) {
    case Error::Kind::Refused:
        return Outcome::Refused;
    case Error::Kind::Superseded:
        return Outcome::Skipped;
    case Error::Kind::Cancelled:
        return Outcome::Cancelled;
    default:
        return Outcome::Failed;
    }
}

} // namespace

Result<void> work(const Path& orderFile) {
    const std::stop_token stop = TRY(StopSignals::capture()).intoToken();
    log::setLevel(log::Level::Info);
    const WorkOrder order = TRY(WorkOrder::read(orderFile));
    const AttemptFiles files(order.project.layout(), {order.run.id, order.taskName, order.attempt});

    // The task's scratch files are gone by the time the result is written, so it fits even if they filled the
    // disk.
    AttemptResult result{Outcome::Succeeded};
    if (const auto done = runTask(order, files, stop, result.report); !done) {
        result.outcome = outcomeOf(done.error().kind);
        result.report.message = done.error().message;
    }
    log::info("{}{}{}", nameOf(result.outcome), result.report.message.empty() ? "" : ": ",
              result.report.message);
    // Its block makes room for the result if something else has filled the disk.
    discard(orderFile);
    return writeResult(result, files.result());
}

} // namespace penstock
