#include "plugins/transfer/load_ledger.h"

#include "core/model/run_json.h"

namespace penstock {
namespace {

constexpr std::int64_t format = 1;
constexpr std::string_view fileName = "ledger.json";

} // namespace

Result<LoadLedger> LoadLedger::open(const ServedTable& table, Host& host) {
    Path folder = host.stateFolder() / "loads" / table.store / (table.storeName + "." + table.family);
    if (!isFolder(folder)) {
        TRY(createFolders(folder));
        for (Path above = folder; above != host.stateFolder(); above = above.parent_path()) {
            TRY(syncToDisk(above.parent_path()));
        }
    }
    host.progress("waiting for another load into " + table.name);
    FileLock lock = TRY(FileLock::acquire(folder, host.stop()));

    const Path path = folder / fileName;
    LoadLedger ledger(std::move(folder), std::move(lock));
    if (const auto text = TRY(readFileIfAny(path))) {
        const auto read = [&](const Json& json) {
            if (json.at("format").as_int64() <= format) {
                ledger.m_lastRun = stampFromJson(json.at("run"));
                ledger.m_isWhole = json.at("whole").as_bool();
            }
            return ledger.m_lastRun.has_value();
        };
        if (!TRY(readJson(*text, read).within(path.native()))) {
            return fitForAlerts(refuse(
                "{} was written by a newer version of Penstock; upgrade to load this table", path.string()));
        }
    }
    return ledger;
}

Result<void> LoadLedger::begin(const RunStamp& run, const KeySplits& splits) const {
    TRY(splits.write(m_folder / "splits"));
    return write(run, false);
}

Result<void> LoadLedger::finish(const RunStamp& run) const {
    return write(run, true);
}

Result<void> LoadLedger::write(const RunStamp& run, bool isWhole) const {
    return replaceFile(m_folder / fileName,
                       toText(JsonObject{{"format", format}, {"run", toJson(run)}, {"whole", isWhole}}),
                       Durability::OnDisk);
}

} // namespace penstock
