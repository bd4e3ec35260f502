#pragma once

#include "plugins/api/service.h"
#include "tests/support/temp_folder.h"

namespace penstock {

/// A project whose store is a map, so that a test can step in before any single write.
class MemoryProject final : public ServiceSetup {
public:
    /// `entry` is that of the counter `c`, as JSON.
    explicit MemoryProject(std::string_view entry) { configure(entry); }
    void configure(std::string_view entry);

    /// The same store and logs, as seen from another folder.
    std::shared_ptr<MemoryProject> twin() const;

    Path projectFolder() const override { return folder->path(); }
    Path stateFolder() const override { return m_state.path(); }
    TimeZone zone() const override { return cctz::utc_time_zone(); }
    const Setting& file() const override { return m_file; }
    std::vector<std::string> servedNames() const override { return {}; }
    Result<ServedTable> servedTable(const std::string& name) const override {
        return invalid("{} is not served", name);
    }
    std::string fingerprintOf(const ServedTable& table) const override { return table.name; }
    Result<std::unique_ptr<Connection>> connect(const std::string& name) const override;

    using Rows = std::map<std::string, std::map<std::string, std::string>>;
    std::shared_ptr<TempFolder> folder = std::make_shared<TempFolder>();
    std::shared_ptr<Rows> rows = std::make_shared<Rows>(); ///< By family.
    /// Called before each row is written. An error fails the call, with its earlier rows written.
    std::function<Result<void>()> beforeWrite = [] { return Result<void>(); };

private:
    TempFolder m_state;
    Setting m_file;
};

} // namespace penstock
