#pragma once

#include "plugins/api/connection.h"
#include "plugins/api/counter.h"

namespace penstock {

/// What a task may use. Everything it hands out lives as long as the task runs.
class Host {
public:
    virtual ~Host() = default;

    virtual const RunContext& run() const = 0;
    /// Unique in its run.
    virtual const std::string& taskName() const = 0;
    /// The reports of all the tasks before this one, for the table versions that they wrote and approved.
    virtual const TaskReport& upstream() const = 0;
    virtual Path stateFolder() const = 0;

    /// The settings of all the project's connections, by name. Secrets are in them only as references.
    virtual const Setting& connections() const = 0;
    /// An empty name means the task's default connection.
    virtual Result<SqlEngine*> sqlEngine(const std::string& connection) = 0;
    virtual Result<TableSink*> tableSink(const std::string& connection) = 0;
    virtual Result<RowStore*> rowStore(const std::string& connection) = 0;
    virtual Result<ServedTable> servedTable(const std::string& name) const = 0;
    virtual Result<std::unique_ptr<Counter>> counter(const std::string& name) const = 0;

    /// A task's settings still hold their templates. Expand each once, by the function for its kind.
    virtual Result<std::string> renderText(std::string_view text) const = 0;
    virtual Result<std::string> renderSql(std::string_view sql, const Dialect& dialect) const = 0;
    virtual Result<SqlValue> renderValue(const Setting& scalar) const = 0;
    Result<TableName> renderTable(std::string_view text) const {
        return TableName::parse(TRY(renderText(text)));
    }

    /// Says in a few words what the task is doing. Cheap enough to call for every batch, from one thread at a
    /// time.
    virtual void progress(std::string_view text) = 0;
    /// The same, for a step whose length is known.
    virtual void advance(std::string_view text, std::int64_t /*done*/, std::int64_t /*total*/) {
        progress(text);
    }
    /// Set when the task should clean up and fail as `Cancelled`.
    virtual std::stop_token stop() const = 0;
};

/// One kind of work, run in a worker process of its own.
class Task {
public:
    virtual ~Task() = default;

    /// `settings` have passed the kind's schema. `report` is kept whether or not the task succeeds. The
    /// error's kind decides what follows: `Refused` is never retried, and `Superseded` skips the task.
    virtual Result<void> run(const Setting& settings, Host& host, TaskReport& report) = 0;
};

} // namespace penstock
