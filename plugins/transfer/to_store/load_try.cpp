#include "plugins/transfer/to_store/load_try.h"

#include "core/io/scratch_folder.h"
#include "core/model/log.h"
#include "plugins/api/table_marks.h"
#include "plugins/transfer/to_store/survey.h"

namespace penstock {
namespace {

std::string summaryOf(const Load& load, const TransferCounts& counts, std::string_view rejectsFile) {
    const bool isDryRun = load.host.run().isDryRun;
    std::string text = fmt::format("{} {} to {}", isDryRun ? "would write" : "wrote",
                                   counted(counts.written, "row"), load.target.name);
    if (counts.deleted > 0) {
        text += fmt::format(", and {} {}", isDryRun ? "delete" : "deleted", grouped(counts.deleted));
    }
    if (counts.unchanged > 0) {
        text += fmt::format("; {} unchanged", grouped(counts.unchanged));
    }
    if (counts.rejected > 0) {
        text += fmt::format("; {} rejected{}{}", grouped(counts.rejected), isDryRun ? "" : ", into ",
                            rejectsFile);
    }
    return text;
}

class LoadTry {
public:
    LoadTry(const Load& load, LoadLedger& ledger) : m_load(load), m_ledger(ledger) {}

    Result<Doubt> run(TaskReport& report) {
        Rejects rejects(m_load);
        TRY(prepare(rejects));
        const SourcePass& pass = m_survey.pass;
        TransferCounts& counts = report.transfer.emplace(
            TransferCounts{.read = pass.read, .unchanged = pass.unchanged, .rejected = pass.rejected});
        if (m_load.host.run().isDryRun) {
            counts.written = pass.changed();
            counts.deleted = m_load.isSync ? countOf(m_survey.leftOver) : 0;
            report.message = summaryOf(m_load, counts, {});
            return std::nullopt;
        }

        TRY(begin());
        if (Doubt doubt = TRY(write(counts))) {
            return doubt;
        }
        // Taken before the rows are checked, so that any later loss shows as a change from it.
        const RowTable::State after = TRY(stateOf(m_load.store));
        if (Doubt doubt = TRY(verify(after))) {
            return doubt;
        }
        if (Doubt doubt = TRY(mark())) {
            return doubt;
        }
        const std::string rejectsFile = TRY(rejects.keep());
        TRY(m_load.isSync
                ? m_ledger.finishSync(m_survey.keys, {pass.hashes.value().path(), shapeOf(m_load), after})
                : m_ledger.finishUpsert());
        report.message = summaryOf(m_load, counts, rejectsFile);
        return std::nullopt;
    }

private:
    Result<void> prepare(Rejects& rejects) {
        if (m_ledger.keyFormat() != m_load.target.keyFormat) {
            if (!m_load.isSync) {
                return fitForAlerts(refuse("the key_format of {} has changed, and an upsert would leave its "
                                           "other rows where no read finds them; a sync moves them all",
                                           m_load.target.name));
            }
            ServedTable former = m_load.target;
            former.keyFormat = m_ledger.keyFormat();
            m_formerTable = TRY(TRY(m_load.host.rowStore(former.store))->open(former));
        }
        m_before = TRY(stateOf(m_load.store));
        m_holdings =
            TRY(findHoldings(m_load, m_formerTable ? *m_formerTable : m_load.store, m_before, m_ledger));
        m_survey = TRY(
            surveySource(m_load, m_holdings, m_load.isSync ? KeySplits() : TRY(m_ledger.splits()), rejects));
        m_strays = TRY(findStrays());
        TRY(m_load.engine.versionsRead());
        return {};
    }

    // The last sync's keys that have left the source, if that sync went to another server. This one may not
    // list them yet, and get them later by replication.
    Result<KeyList> findStrays() const {
        const auto& baseline = m_ledger.baseline();
        const bool hasMoved = baseline && baseline->state.instance != m_before.instance;
        const auto former =
            m_load.isSync && hasMoved && !m_formerTable ? m_ledger.keys().value_or(KeyList()) : KeyList();
        if (former.empty()) {
            return KeyList();
        }
        KeyWriter strays = TRY(KeyWriter::create(m_load.scratch));
        TRY(compareKeys(m_survey.keys, former, std::bind_front(&KeyWriter::add, &strays)));
        return std::move(strays).finish();
    }

    Result<void> begin() {
        const RunStamp run = m_load.host.run().stamp();
        // Rows under the former keys go first, since the ledger follows one format at a time.
        if (m_formerTable) {
            TRY(m_ledger.markUnfinished(run));
            std::int64_t removed = 0;
            TRY(removeKeys(m_load, *m_formerTable, m_holdings.listing.keys, removed));
            TRY(removeMisplacedKeys(m_load, *m_formerTable, std::exchange(m_holdings.listing.misplaced, {})));
            TRY(settle(*m_formerTable));
            log::info("removed {} of the former key_format", counted(removed, "key"));
        }
        KeyList remembered;
        if (!m_load.store.traits().listsKeys) {
            remembered = m_survey.keys;
            remembered.append_range(m_survey.leftOver);
        }
        m_began = std::chrono::steady_clock::now();
        return m_ledger.begin(run, m_load.target.keyFormat, remembered, m_survey.splits);
    }

    Result<Doubt> write(TransferCounts& counts) {
        TRY(writeRows(counts));
        if (m_load.target.ttl && counts.unchanged > 0) {
            if (const auto missing = TRY(renewKeys(m_load, m_survey.keys)); missing > 0) {
                return fitForAlerts(fail("{} of {} expired before the load could renew them",
                                         counted(missing, "row"), m_load.target.name))
                    .error();
            }
        }
        if (m_load.isSync) {
            TRY(removeKeys(m_load, m_load.store, m_survey.leftOver, counts.deleted));
            std::int64_t uncounted = 0;
            TRY(removeKeys(m_load, m_load.store, m_strays, uncounted));
            TRY(removeMisplacedKeys(m_load, m_load.store, m_holdings.listing.misplaced));
        }
        m_load.host.progress("waiting for " + m_load.target.store);
        TRY(settle(m_load.store));
        return std::nullopt;
    }

    Result<void> writeRows(TransferCounts& counts) {
        RowWriter writer(m_load, m_survey.pass.changed(), counts.written);
        if (m_survey.changedRows) {
            for (RowBlock& rows : *m_survey.changedRows) {
                TRY(writer.put(std::move(rows)));
            }
        } else {
            const auto put = [&](RowBlock rows) -> Result<bool> {
                TRY(writer.put(std::move(rows)));
                return true;
            };
            const SourcePass first = std::exchange(
                m_survey.pass,
                TRY(passOverSource(m_load, PassDepth::WholeRows, m_holdings, {.changed = put})));
            if (m_survey.pass.read != first.read || m_survey.pass.keySum != first.keySum) {
                return fitForAlerts(
                    fail("{} changed while it was being read: it had {}, and then {} with other keys",
                         m_load.sourceName, counted(first.read, "row"), grouped(m_survey.pass.read)));
            }
            counts.unchanged = m_survey.pass.unchanged;
            TRY(m_load.engine.versionsRead());
        }
        TRY(writer.finish());
        if (counts.written + counts.unchanged + counts.rejected != counts.read) {
            return fitForAlerts(
                fail("of {} read, {} were written, {} unchanged and {} rejected, which does not add up",
                     counted(counts.read, "row"), grouped(counts.written), grouped(counts.unchanged),
                     grouped(counts.rejected)));
        }
        return {};
    }

    // If so, a missing row proves nothing. A store may count in whole seconds.
    bool mayHaveExpired() const {
        return m_load.target.ttl && deadlineIn(std::chrono::seconds(1)) - m_began >= *m_load.target.ttl;
    }

    Error storeWasReplaced() const {
        return fitForAlerts(
                   fail("{} was flushed, restarted or replaced during the load", m_load.target.store))
            .error();
    }

    // An upsert cannot make good what a store has lost, so it marks only a table that never was.
    Result<Doubt> mark() const {
        // A cluster notes by itself when its copy may lack rows, so it needs no receipt.
        if (m_load.isSync && !m_load.target.cluster.empty()) {
            TRY(resultOf<void>(
                [&](const auto& done) { m_load.store.mark(true, deadlineIn(storeTimeout), done); }));
        }
        const Path folder = m_load.host.stateFolder();
        const bool isDue = hasMarkReceipt(folder, m_load.target) ? m_load.isSync : m_load.target.needsMark;
        if (!isDue || !m_load.store.traits().needsMark) {
            return std::nullopt;
        }
        TRY(markWhole(m_load.store, folder, m_load.target, deadlineIn(storeTimeout)));
        if (TRY(stateOf(m_load.store)).instance == m_before.instance) {
            return std::nullopt;
        }
        TRY(resultOf<void>(
            [&](const auto& done) { m_load.store.mark(false, deadlineIn(storeTimeout), done); }));
        return storeWasReplaced();
    }

    Result<Doubt> verify(const RowTable::State& after) const {
        const ServedTable& target = m_load.target;
        if (after.instance != m_before.instance) {
            return storeWasReplaced();
        }
        if (after.instance.empty() || after.evictions != m_before.evictions) {
            if (const auto missing = TRY(lookUpKeys(m_load, m_load.store, m_survey.keys));
                missing > 0 && !mayHaveExpired()) {
                return fitForAlerts(fail(
                    "{} did not fit in {}: {} of its {} were evicted or lost during the load", target.name,
                    target.store, grouped(missing), counted(countOf(m_survey.keys), "row")));
            }
        }
        // Others may change its rows at any time, and the store has answered for each row by itself.
        if (target.isWritable) {
            return std::nullopt;
        }
        m_load.host.progress("reading a sample back");
        RowSample::Faults faults;
        TRY(m_survey.pass.changedSample.readBack(m_load, faults));
        TRY(m_survey.pass.unchangedSample.readBack(m_load, faults));
        TRY(TRY(sampleOfDeleted()).readBack(m_load, faults));
        if (!mayHaveExpired()) {
            faults.wrong.append_range(faults.missing);
        }
        if (faults.wrong.empty()) {
            return std::nullopt;
        }
        return fitForAlerts(fail("{} of a sample read back from {} did not match the source; something else "
                                 "may be writing to it",
                                 counted(std::ssize(faults.wrong), "row"), target.name),
                            "one has the key " + excerpt(faults.wrong.front()))
            .error();
    }

    Result<RowSample> sampleOfDeleted() const {
        RowSample sample;
        TRY(forEachPart(m_load.isSync ? m_survey.leftOver : KeyList(),
                        [&](std::span<const std::string_view> keys) {
                            for (const std::string_view key : keys) {
                                if (sample.wants(KeyHash::of(key))) {
                                    sample.add(key, std::nullopt);
                                }
                            }
                            return Result<void>();
                        }));
        return sample;
    }

    const Load& m_load;
    LoadLedger& m_ledger;
    std::unique_ptr<RowTable> m_formerTable; ///< Only if the key format has changed.
    RowTable::State m_before;
    Holdings m_holdings;
    Survey m_survey;
    KeyList m_strays;
    Deadline m_began;
};

} // namespace

Result<Doubt> tryLoad(const LoadOrder& order, RowTable& table, LoadLedger& ledger, TaskReport& report) {
    std::unique_ptr<LatencyWatch> watch;
    if (order.maxLatency) {
        order.host.progress("timing reads of " + order.target.store);
        watch = TRY(LatencyWatch::start(TRY(TRY(order.host.rowStore(order.target.store))->open(order.target)),
                                        *order.maxLatency));
    }
    Throttle throttle(order.rate, std::move(watch), order.host.stop());
    const auto scratch = TRY(ScratchFolder::create(order.host.stateFolder() / "scratch"));
    std::optional<Corrections> corrections;
    if (order.target.isWritable) {
        corrections =
            TRY(Corrections::open(*TRY(order.host.rowStore(order.target.store)), order.target, table));
    }
    const Load load{order, table, throttle, scratch->path(), corrections ? &*corrections : nullptr};
    return LoadTry(load, ledger).run(report);
}

} // namespace penstock
