#include "app/commands/commands.h"
#include "app/output/console.h"
#include "core/io/turn.h"
#include "core/model/text.h"
#include "core/project/project.h"
#include "core/state/state.h"

namespace penstock {
namespace {

// Other files there are only ever replaced whole, so a plain copy is of one moment too.
Result<void> copyTree(const Path& from, const Path& to) {
    if (!isFolder(from)) {
        if (from.extension() == ".db") {
            return Sqlite::copy(from, to);
        }
        const bool isLogOfDatabase = from.extension() == ".db-wal" || from.extension() == ".db-shm";
        // Once restored, row hashes would vouch for rows that later loads have changed.
        const bool isLeftOut =
            isLogOfDatabase || from.extension() == ".hashes" || from.extension() == ".lock";
        const auto bytes = isLeftOut ? std::nullopt : TRY(readFileIfAny(from));
        return bytes ? replaceFile(to, *bytes, Durability::OnDisk) : Result<void>();
    }
    TRY(createFolders(to));
    for (const auto& entry : TRY(listFolder(from))) {
        TRY(copyTree(entry.path(), to / entry.path().filename()));
    }
    return syncToDisk(to);
}

// A counter's checkpoint, rows, spool and intake log must be of one moment. Its tailer stands aside between
// two flushes for whoever queues for its turn.
Result<void> copyStoreAndCounters(const Path& from, const Path& to) {
    std::vector<Turn> turns;
    for (const auto& counter : TRY(listFolder(from / "counters"))) {
        if (isFolder(counter.path())) {
            turns.push_back(TRY(Turn::await(counter.path(), {})));
        }
    }
    TRY(copyTree(from / "store", to / "store"));
    return copyTree(from / "counters", to / "counters");
}

Result<void> writeBackup(const ProjectLayout& layout, const Path& folder) {
    TRY(createPrivateFolder(folder));
    TRY(copyStoreAndCounters(layout.stateFolder(), folder));
    // The records of loads follow the store, so that they never show an earlier date than its rows have.
    for (const char* name : {"loads", "token"}) {
        TRY(copyTree(layout.stateFolder() / name, folder / name));
    }
    if (!pathExists(layout.stateFile())) {
        return syncToDisk(folder);
    }
    TRY(copyTree(layout.stateFile(), folder / "state.db"));
    TRY(TRY(State::open(folder / "state.db")).runs().forgetBoots());
    for (const char* name : {"state.db-wal", "state.db-shm"}) {
        discard(folder / name);
    }
    return syncToDisk(folder);
}

} // namespace

Result<void> backupCommand(const Options& options) {
    const ProjectLayout& layout = options.target.layout;
    TRY(requireProject(layout));
    const Path folder =
        (std::filesystem::absolute(layout.folder / options.path) / "").lexically_normal().parent_path();
    if (!pathExists(layout.stateFile()) && !pathExists(layout.stateFolder() / "counters")) {
        return fail("nothing has run in {}, so there is no state to back up", layout.folder.string());
    }
    if (folder.native().starts_with(layout.stateFolder().native() + "/")) {
        return invalid("a backup cannot be inside {}", layout.stateFolder().string());
    }
    if (pathExists(folder) && (!isFolder(folder) || !TRY(listFolder(folder)).empty())) {
        return invalid("{} already exists; name a new folder", folder.string());
    }
    const Path draft = folder.native() + ".partial-" + uniqueName();
    auto written = writeBackup(layout, draft);
    if (written && ::rename(draft.c_str(), folder.c_str()) != 0) {
        written = fileFailure("create", folder);
    }
    discard(draft);
    TRY(std::move(written));
    TRY(syncToDisk(folder.parent_path()));
    return printResult(fmt::format("backed up the state to {}; to restore it, stop the daemon and put that "
                                   "folder in place of .penstock\n",
                                   printable(folder.native())));
}

} // namespace penstock
