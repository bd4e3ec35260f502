#include "app/worker/sql_task.h"

#include "core/model/log.h"
#include "quality/check.h"

namespace penstock {

Result<void> SqlTask::run(const Setting& settings, Host& host, TaskReport& report) {
    SqlEngine& engine = *TRY(host.sqlEngine({}));
    const std::string sql = TRY(host.renderSql(settings["sql"].text, engine.dialect()));
    log::info("running:\n{}", trimmed(sql));
    if (!settings["into"]) {
        TRY(drain(*TRY(engine.query(sql))));
        TRY(engine.versionsRead());
        return {};
    }

    TableWrite write{TRY(host.renderTable(settings["into"].text)), {}, sql, host.run()};
    std::string target = write.table.text();
    for (const Setting& entry : settings["partition"].children) {
        SqlValue value = TRY(host.renderValue(entry));
        target += fmt::format(" {}={}", entry.key, printable(value.text));
        write.partition.push_back({entry.key, std::move(value)});
    }
    host.progress("computing " + target);
    const auto staged = TRY(engine.stage(write));
    if (settings["check"]) {
        host.progress("checking the new rows");
        TRY(runCheck(settings["check"], {engine, write.table, "the new " + target, staged.get()}, host,
                     m_context, report));
    }
    if (host.run().isTrial()) {
        return {};
    }
    report.written.push_back(TRY(staged->commit()));
    const std::string wrote = fmt::format("wrote {} to {}", counted(staged->rowCount(), "row"), target);
    report.message = settings["check"] ? wrote + "; " + report.message : wrote;
    if (settings["check"]) {
        report.checked = report.written;
    }
    return {};
}

} // namespace penstock
