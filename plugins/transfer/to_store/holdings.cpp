#include "plugins/transfer/to_store/holdings.h"

#include "core/io/fingerprint.h"
#include "core/model/log.h"

namespace penstock {
namespace {

// Empty if there is none.
std::string_view reasonToSendAll(const Load& load, const RowTable::State& state, const LoadLedger& ledger) {
    const auto& baseline = ledger.baseline();
    if (load.host.run().isFull) {
        return "--full was given";
    }
    if (state.instance.empty()) {
        return "the store cannot tell whether it has lost rows";
    }
    if (!baseline) {
        return ledger.isWhole() ? "there is no earlier sync to compare with" : "the last load did not finish";
    }
    if (baseline->shape != shapeOf(load)) {
        return "the columns or the table's settings have changed";
    }
    if (baseline->state.instance != state.instance || baseline->state.revision != state.revision) {
        return "the store has been flushed, restarted or replaced";
    }
    return {};
}

Result<KeyList> rememberedKeys(const Load& load, const RowTable& table, const LoadLedger& ledger) {
    auto keys = ledger.keys();
    if (keys || table.traits().listsKeys) {
        return keys;
    }
    if (!load.host.run().isFull) {
        return fitForAlerts(refuse("{}, and it was the only record of the keys in {}. --full loads the table "
                                   "anyway, but cannot delete rows that have left the source",
                                   keys.error().message, load.target.name));
    }
    log::warning("{}, so rows that have left the source stay in {}", keys.error().message, load.target.name);
    return KeyList();
}

Result<Listing> askForKeys(const Load& load, RowTable& table, const LoadLedger& ledger) {
    if (table.traits().listsKeys) {
        return listKeys(load, table);
    }
    KeyWriter present = TRY(KeyWriter::create(load.scratch));
    TRY(lookUpKeys(load, table, TRY(rememberedKeys(load, table, ledger)),
                   std::bind_front(&KeyWriter::add, &present)));
    return Listing{TRY(std::move(present).finish())};
}

Result<Holdings> readBaseline(const LoadLedger& ledger) {
    Holdings holdings{{TRY(ledger.keys())}};
    holdings.rows = TRY(RowHashes::read(TRY(RecordFile::open(ledger.baseline()->hashes))));
    return holdings;
}

} // namespace

std::string shapeOf(const LoadOrder& load) {
    // Raise it when a value's text or hash changes.
    constexpr int encoding = 1;
    const ServedTable& table = load.target;
    std::string text = fmt::format("{} {} {} {}", encoding, table.ttl.value_or(Duration()).count(),
                                   std::to_underlying(table.keyFormat), table.key.size());
    for (const std::string& name : table.key) {
        text += '\0' + name;
    }
    for (const Column& column : load.columns) {
        text += '\0' + column.name;
    }
    return fingerprint(text);
}

Result<Holdings> findHoldings(const Load& load, RowTable& table, const RowTable::State& state,
                              const LoadLedger& ledger) {
    if (!load.isSync) {
        return Holdings{{table.traits().listsKeys ? KeyList() : TRY(rememberedKeys(load, table, ledger))}};
    }
    const std::string_view reason = reasonToSendAll(load, state, ledger);
    auto holdings = reason.empty() ? readBaseline(ledger) : fail("{}", reason);
    if (!holdings) {
        log::info("sending every row: {}", holdings.error().message);
        return Holdings{TRY(askForKeys(load, table, ledger))};
    }
    if (ledger.baseline()->state.census != state.census) {
        log::info("keys have come or gone in {} since the last sync, so this table's are checked",
                  load.target.store);
        const Listing written = std::exchange(holdings->listing, TRY(askForKeys(load, table, ledger)));
        TRY(compareKeys(holdings->listing.keys, written.keys,
                        [&](std::string_view key) { holdings->lost.push_back(KeyHash::of(key).high); }));
        std::ranges::sort(holdings->lost);
    }
    return holdings;
}

} // namespace penstock
