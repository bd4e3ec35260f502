#include "plugins/transfer/to_table/table_transfer.h"

#include "core/io/file_lock.h"
#include "core/io/fingerprint.h"
#include "core/io/sleep.h"
#include "core/model/limit.h"
#include "core/model/log.h"
#include "core/model/pace.h"
#include "core/model/text.h"
#include "plugins/transfer/gate.h"

namespace penstock {
namespace {

// Run numbers start again in each project, and several projects may append to one table.
Result<std::string> loadIdOf(const Host& host) {
    const Path file = host.stateFolder() / "project-id";
    const FileLock lock = TRY(FileLock::acquire(host.stateFolder() / "project-id.lock", host.stop()));
    if (!pathExists(file)) {
        TRY(replaceFile(file, uniqueName(), Durability::OnDisk));
    }
    const RunContext& run = host.run();
    return fingerprint(fmt::format("{} {} {} {} {}", TRY(readFile(file)), run.pipeline, run.id,
                                   run.slot.time_since_epoch().count(), host.taskName()));
}

std::int64_t textBytesOf(const Batch& batch, std::span<const Column> columns) {
    std::int64_t bytes = 0;
    for (std::int64_t row = 0; row < batch.rowCount(); ++row) {
        for (const auto& value : textRow(columns, batch, row)) {
            bytes += 1 + (value ? std::ssize(*value) : 0);
        }
    }
    return bytes;
}

class TableTransfer {
public:
    TableTransfer(const Setting& settings, Host& host, TableSink& sink, TableLoad load)
        : m_settings(settings),
          m_host(host),
          m_sink(sink),
          m_load(std::move(load)),
          m_target(m_load.table.text()) {
        for (const auto& [column, value] : m_load.partition) {
            m_target += fmt::format(" {}={}", column, printable(value.text));
        }
    }

    Result<void> run(TaskReport& report) {
        m_host.progress("waiting for another load into " + m_target);
        const auto loader = TRY(m_sink.begin(m_load));
        m_mayBeCommitted = loader->isDone();
        if (loader->isDone()) {
            report.transfer.emplace();
            report.message = fmt::format("added nothing to {}: an earlier attempt has appended the rows, and "
                                         "only a new run appends again",
                                         m_target);
        } else {
            TRY(load(*loader, report));
        }
        return execute("after", m_host.stop()).within("the rows are in " + m_target);
    }

    /// Once the rows may be in the table, statements that undo a load would make its retry lose them.
    void cleanUpAfter(const Error& error) {
        if (m_mayBeCommitted || error.kind == Error::Kind::Superseded) {
            return;
        }
        if (const auto done = execute("on_failure", {}); !done) {
            log::warning("{}", done.error().message);
        }
    }

private:
    Result<void> execute(const std::string& key, const std::stop_token& stop) {
        for (const std::string& text : m_settings[key].texts()) {
            m_host.progress("running `" + key + "`");
            const std::string sql = TRY(m_host.renderSql(text, m_sink.dialect()));
            log::info("running `{}`:\n{}", key, trimmed(sql));
            TRY(m_sink.execute(sql, stop).within("`" + key + "` failed"));
        }
        return {};
    }

    Result<std::string> sourceSql(const Dialect& dialect) const {
        const Setting& from = m_settings["from"];
        if (from["query"]) {
            return m_host.renderSql(from["query"].text, dialect);
        }
        return "SELECT * FROM " +
               dialect.quoteTable(TRY(m_host.renderTable(from.isMap() ? from["table"].text : from.text)));
    }

    Result<void> load(TableLoader& loader, TaskReport& report) {
        SqlEngine& engine = *TRY(m_host.sqlEngine(m_settings["from"]["connection"].text));
        TransferCounts& counts = report.transfer.emplace();
        TRY(stageRows(engine, loader, counts));
        m_host.progress("checking the new rows");
        const std::int64_t replaced = TRY(loader.seal());
        const std::int64_t deletes = std::max<std::int64_t>(replaced - counts.read, 0);
        const Limit maxDelete = TRY(Limit::parse(m_settings["max_delete"].textOr("50%")));
        if (counts.read > 0 && maxDelete.isExceededBy(deletes, replaced) &&
            !m_host.run().allows(Guard::Deletes)) {
            return fitForAlerts(
                refuse("a replace would delete {} of the {} of {} ({}), above the max_delete of {}; "
                       "no row was changed. --allow deletes does it anyway",
                       grouped(deletes), counted(replaced, "row"), m_target, formatShare(deletes, replaced),
                       maxDelete.text()));
        }
        // Files that changed while they were read gave rows of no version at all.
        TRY(engine.versionsRead());

        m_host.progress("switching " + m_target);
        const auto committed = loader.commit();
        m_mayBeCommitted = committed || committed.error().kind == Error::Kind::Unreachable;
        TRY(committed);
        if (auto version = loader.version()) {
            report.written.push_back(std::move(*version));
        }
        counts.written = counts.read;
        counts.deleted = deletes;
        report.message = fmt::format("wrote {} to {}", counted(counts.written, "row"), m_target);
        return {};
    }

    Result<void> stageRows(SqlEngine& engine, TableLoader& loader, TransferCounts& counts) {
        m_host.progress("reading the source");
        const auto reader = TRY(engine.query(TRY(sourceSql(engine.dialect()))));
        TRY(requireApproved(TRY(engine.versionsRead()), m_host.upstream()));
        if (reader->columns().empty()) {
            return fitForAlerts(invalid("the source's last statement must give the rows, as SELECT does"));
        }
        auto batch = TRY(reader->next());
        while (batch && batch->rowCount() == 0) {
            batch = TRY(reader->next());
        }
        if (!batch && m_load.mode == LoadMode::Replace && !m_host.run().allows(Guard::Empty)) {
            return fitForAlerts(
                refuse("the source is empty, and a replace would delete every row of {}; nothing "
                       "was written. --allow empty does it anyway",
                       m_target));
        }
        TRY(execute("before", m_host.stop()));
        TRY(loader.start(reader->columns()));

        const auto rate =
            m_settings["rate"] ? std::optional(TRY(Rate::parse(m_settings["rate"].text))) : std::nullopt;
        for (auto due = std::chrono::steady_clock::now(); batch; batch = TRY(reader->next())) {
            counts.read += batch->rowCount();
            TRY(loader.write(*batch));
            m_host.progress(fmt::format("staged {} for {}", counted(counts.read, "row"), m_target));
            if (rate) {
                const auto amount =
                    rate->isBytes ? textBytesOf(*batch, reader->columns()) : batch->rowCount();
                due += std::chrono::duration_cast<Deadline::duration>(
                    std::chrono::duration<double>(static_cast<double>(amount) / rate->perSecond));
                // Time lost in a stall is not made up for with a burst.
                due = std::max(due, std::chrono::steady_clock::now());
            }
            TRY(waitUntil(due));
        }
        return {};
    }

    Result<void> waitUntil(Deadline due) const {
        sleepUntil(due, m_host.stop());
        return m_host.stop().stop_requested() ? fail(Error::Kind::Cancelled, "cancelled") : Result<void>();
    }

    const Setting& m_settings;
    Host& m_host;
    TableSink& m_sink;
    TableLoad m_load;
    std::string m_target; ///< For messages.
    bool m_mayBeCommitted = false;
};

} // namespace

Result<void> transferToTable(const Setting& settings, Host& host, TaskReport& report) {
    TableSink& sink = *TRY(host.tableSink(settings["to"]["connection"].text));
    TableLoad load{TRY(host.renderTable(settings["to"]["table"].text)),
                   fromName<LoadMode>(settings["mode"].text).value()};
    load.key = settings["key"].texts();
    load.run = host.run();
    for (const Setting& entry : settings["partition"].children) {
        SqlValue value = TRY(host.renderValue(entry));
        load.partition.push_back({entry.key, std::move(value)});
    }
    if (load.mode == LoadMode::Append) {
        load.id = TRY(loadIdOf(host));
    }
    TableTransfer transfer(settings, host, sink, std::move(load));
    auto done = transfer.run(report);
    if (!done) {
        transfer.cleanUpAfter(done.error());
    }
    return done;
}

} // namespace penstock
