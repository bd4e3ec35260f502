#pragma once

#include "plugins/connectors/database/driver.h"

namespace penstock {

/// Loads a server's tables, each load in sessions of its own.
class DatabaseSink final : public TableSink {
public:
    /// Both must outlive it.
    DatabaseSink(const Driver& driver, const ConnectionContext& context)
        : m_driver(driver), m_context(context) {}

    const Dialect& dialect() const override { return m_driver.dialect; }
    Result<void> execute(const std::string& sql, const std::stop_token& stop) override;
    Result<std::unique_ptr<TableLoader>> begin(const TableLoad& load) override;

private:
    const Driver& m_driver;
    const ConnectionContext& m_context;
};

} // namespace penstock
