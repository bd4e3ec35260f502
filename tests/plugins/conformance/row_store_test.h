#pragma once

#include "core/data/stored_row.h"
#include "core/model/json.h"
#include "plugins/api/plugin_catalog.h"
#include "tests/plugins/conformance/row_stores.h"
#include "tests/support/row_table_calls.h"
#include "tests/support/temp_folder.h"

#include <gmock/gmock.h>

namespace penstock {

/// A row whose one column is `v`.
inline std::string row(const std::string& text) {
    return rowOf(Cells{{"v", text}});
}

/// Its parameter is the name of a store under test.
class RowStoreTest : public testing::TestWithParam<std::string> {
public:
    static std::string nameOf(const testing::TestParamInfo<std::string>& store) { return store.param; }

protected:
    std::unique_ptr<Connection> connect() const {
        return must(PluginCatalog::withInstalled(rowStoresUnderTest().pluginFolders)
                        .openConnection({.name = "c",
                                         .settings = settingFromJson(must(parseJson(m_store.connection))),
                                         .projectFolder = m_folder.path(),
                                         .stateFolder = m_folder.path() / ".penstock"}));
    }

    std::unique_ptr<RowTable> open(const std::string& name, const std::string& family = "dim",
                                   std::optional<Duration> ttl = {}) {
        return must(connect()->rowStore()->open({name, "c", name, family, {"id"}, ttl}));
    }

    std::unique_ptr<RowTable> openNotes(const std::string& name, std::string_view kind,
                                        std::optional<Duration> ttl = {}) {
        return must(connect()->rowStore()->openNotes({name, "c", name, "dim", {"id"}, {}}, kind, ttl));
    }

    TempFolder m_folder;
    EmptyStore m_store = rowStoresUnderTest().start(GetParam(), m_folder.path());
};

} // namespace penstock
