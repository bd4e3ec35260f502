#pragma once

#include "core/io/file.h"

#include <functional>
#include <memory>

namespace penstock {

/// A store for one test. Unless it is schemaless, it has a table `t` with the text columns `id` and `v`.
struct EmptyStore {
    std::string connection;          ///< Its settings, as JSON.
    std::shared_ptr<void> servers{}; ///< Kept until the test ends.
    bool holdsNulBytes = true;
};

/// What the RowStore suites run on, which each program that holds them names.
struct RowStoresUnderTest {
    std::vector<std::string> all;
    /// Those whose tables need no definition, and have families and TTLs.
    std::vector<std::string> schemaless;
    /// `folder` is the test's own, and the connection's project.
    std::function<EmptyStore(const std::string& name, const Path& folder)> start;
    std::vector<Path> pluginFolders{};
};

RowStoresUnderTest rowStoresUnderTest();

} // namespace penstock
