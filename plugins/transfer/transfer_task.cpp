#include "plugins/transfer/transfer_task.h"

#include "plugins/transfer/gate.h"
#include "plugins/transfer/load_ledger.h"
#include "plugins/transfer/stale_keys.h"
#include "plugins/transfer/store_writer.h"
#include "plugins/transfer/to_table/table_transfer.h"

namespace penstock {
namespace {

Result<void> checkOrder(const RunContext& run, const ServedTable& target, const LoadLedger& ledger,
                        bool isSync) {
    const auto& last = ledger.lastRun();
    auto allowed = last ? run.mayReplace(target.name, *last) : Result<void>();
    if (allowed || !last || (isSync && ledger.isWhole())) {
        return allowed;
    }
    if (isSync) {
        return fitForAlerts(
            refuse("a load of {0} for {1} began and did not finish, so it may hold rows of that date; run "
                   "{1} again, or replace them with those of {2} by --allow older",
                   target.name, formatDate(last->date), formatDate(run.date)));
    }
    // Skipping would lose rows that only this date has.
    return fitForAlerts(
        refuse("{0} already holds rows for {1}, and an upsert for {2} would put older values over them. "
               "To replay the "
               "dates in order, run {3} with --date {2} --allow older, then for each later date up to {1}",
               target.name, formatDate(last->date), formatDate(run.date), run.pipeline));
}

Result<void> openSource(const Setting& from, Load& load) {
    const Dialect& dialect = load.engine.dialect();
    if (from["query"]) {
        load.host.progress("running the query");
        load.sourceName = "the query's result";
        load.relation = TRY(load.engine.freeze(TRY(load.host.renderSql(from["query"].text, dialect))));
    } else {
        const TableName table = TRY(load.host.renderTable(from.isMap() ? from["table"].text : from.text));
        load.sourceName = table.text();
        load.relation = dialect.quoteTable(table);
    }
    TRY(load.engine.describe(load.relation));
    return requireApproved(TRY(load.engine.versionsRead()), load.host.upstream());
}

Result<void> send(const Load& load, std::int64_t rowCount, std::vector<std::string> stale,
                  TransferCounts& counts) {
    TRY(writeRows(load, rowCount, counts));
    TRY(load.engine.versionsRead());
    TRY(deleteRows(load, std::move(stale), counts));
    return settle(load);
}

} // namespace

Result<void> TransferTask::run(const Setting& settings, Host& host, TaskReport& report) {
    if (settings["to"].isMap()) {
        return transferToTable(settings, host, report);
    }
    const bool isSync = settings["mode"].textOr("sync") == "sync";
    const ServedTable target = TRY(host.servedTable(TRY(host.renderText(settings["to"].text))));
    const LoadLedger ledger = TRY(LoadLedger::open(target, host));
    TRY(checkOrder(host.run(), target, ledger, isSync));

    const auto store = TRY(TRY(host.rowStore(target.store))->open(target));
    Load load{host, *TRY(host.sqlEngine(settings["from"]["connection"].text)), {}, {}, target, *store};
    // A store that is down is found before the source is computed.
    TRY(settle(load));
    TRY(openSource(settings["from"], load));

    host.progress("checking keys");
    const KeySurvey survey = TRY(surveyKeys(load, isSync ? KeySplits() : TRY(ledger.splits())));
    std::vector<std::string> stale;
    if (isSync) {
        host.progress("listing the keys in " + target.store);
        stale = TRY(findStaleKeys(load, survey, TRY(Limit::parse(settings["max_delete"].textOr("50%")))));
    }

    TRY(load.engine.versionsRead());
    TRY(ledger.begin(host.run().stamp(), survey.splits));
    TransferCounts& counts = report.transfer.emplace();
    TRY(send(load, survey.rowCount, std::move(stale), counts));
    TRY(ledger.finish(host.run().stamp()));
    report.message = fmt::format("wrote {} to {}", counted(counts.written, "row"), target.name);
    if (counts.deleted > 0) {
        report.message += ", and deleted " + grouped(counts.deleted);
    }
    return {};
}

} // namespace penstock
