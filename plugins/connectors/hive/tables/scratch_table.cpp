#include "plugins/connectors/hive/tables/scratch_table.h"

#include "core/model/log.h"
#include "core/model/text.h"

namespace penstock {
namespace {

constexpr std::string_view prefix = "penstock_scratch_";

Path claimsOf(const HiveSession& session) {
    return hiveStateFolder(session, "scratch");
}

Result<void> dropAbandoned(HiveSession& session) {
    for (const auto& entry : TRY(listFolder(claimsOf(session)))) {
        const auto name = TableName::parse(entry.path().filename().native());
        if (name && name->name.starts_with(prefix)) {
            if (auto claim = TRY(FileLock::tryAcquire(entry.path()))) {
                const ScratchTable abandoned(session, *name, std::move(*claim));
            }
        }
    }
    return {};
}

} // namespace

Path hiveStateFolder(const HiveSession& session, std::string_view name) {
    return session.context().stateFolder / "hive" / session.context().name / name;
}

Result<std::unique_ptr<ScratchTable>> ScratchTable::create(HiveSession& session, const std::string& database,
                                                           const std::string& select) {
    TRY(createPrivateFolder(session.context().stateFolder));
    TRY(createFolders(claimsOf(session)));
    TRY(dropAbandoned(session));
    const TableName name = TRY(TableName::parse(fmt::format(
        "{}.{}{}", toLower(session.context().settings["staging"].textOr(database)), prefix, uniqueName())));
    FileLock claim = TRY(FileLock::acquire(claimsOf(session) / name.text(), FileLock::Mode::Exclusive));
    auto table = std::make_unique<ScratchTable>(session, name, std::move(claim));
    TRY(session.run(fmt::format("CREATE TABLE {} {} AS {}", table->quoted(),
                                session.flavour() == HiveFlavour::Spark ? "USING parquet" : "STORED AS ORC",
                                select)));
    return table;
}

Result<void> ScratchTable::keepThrough(const std::function<Result<void>()>& change) {
    const Path claim = claimsOf(m_session) / m_name.text();
    discard(claim);
    m_isKept = true;
    TRY(change().within("the new rows are kept in " + m_name.text()));
    m_isKept = false;
    // It matters only if the table cannot be dropped.
    std::ignore = writeFile(claim, "");
    return {};
}

ScratchTable::~ScratchTable() {
    if (m_isKept) {
        return;
    }
    const auto dropped = m_session.insist(fmt::format("DROP TABLE IF EXISTS {} PURGE", quoted()));
    if (dropped || dropped.error().kind == Error::Kind::NotFound) {
        discard(claimsOf(m_session) / m_name.text());
    } else {
        log::warning("{} is left for a later task to drop: {}", m_name.text(), dropped.error().message);
    }
}

} // namespace penstock
