#pragma once

#include "core/state/alert_store.h"
#include "core/state/journal.h"
#include "core/state/load_store.h"
#include "core/state/outbox_store.h"
#include "core/state/pipeline_store.h"
#include "core/state/probe_store.h"
#include "core/state/quality_store.h"
#include "core/state/run_store.h"
#include "core/state/token_store.h"

namespace penstock {

/// All that a project remembers, in one SQLite file. Any number of processes may open it; each is for one
/// thread.
class State {
public:
    /// Creates or migrates the file. One from a newer version is refused, and left as it was.
    static Result<State> open(const Path& file);
    /// An empty one that is kept nowhere.
    static Result<State> inMemory();

    /// Groups writes into one commit, which is on disk when it returns.
    Result<void> transact(const std::function<Result<void>()>& writes) { return m_database.transact(writes); }

    // Each is valid until the state is moved or destroyed.
    RunStore runs() { return RunStore(m_database); }
    PipelineStore pipelines() { return PipelineStore(m_database); }
    Journal journal() { return Journal(m_database); }
    QualityStore quality() { return QualityStore(m_database); }
    AlertStore alerts() { return AlertStore(m_database); }
    OutboxStore outbox() { return OutboxStore(m_database); }
    ProbeStore probes() { return ProbeStore(m_database); }
    LoadStore loads() { return LoadStore(m_database); }
    TokenStore tokens() { return TokenStore(m_database); }
    Sqlite& database() { return m_database; }

private:
    explicit State(Sqlite database) : m_database(std::move(database)) {}

    Sqlite m_database;
};

} // namespace penstock
