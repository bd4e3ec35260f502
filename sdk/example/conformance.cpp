#include "tests/plugins/conformance/row_stores.h"

namespace penstock {

RowStoresUnderTest rowStoresUnderTest() {
    const auto start = [](const std::string& /*name*/, const Path& /*folder*/) {
        return EmptyStore{R"({"type": "folder", "path": "rows"})"};
    };
    return {.all = {"folder"}, .schemaless = {"folder"}, .start = start, .pluginFolders = {PLUGIN_FOLDER}};
}

} // namespace penstock
