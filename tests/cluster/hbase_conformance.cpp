#include "tests/cluster/hbase_test.h"
#include "tests/plugins/conformance/row_stores.h"

namespace penstock {

RowStoresUnderTest rowStoresUnderTest() {
    const auto inNewNamespace = [](const std::string& /*name*/, const Path& /*folder*/) {
        return EmptyStore{toText(
            merged(must(parseJson(sharedHBase().connection())).as_object(), {{"namespace", uniqueName()}}))};
    };
    return {.all = {"hbase"}, .schemaless = {"hbase"}, .start = inNewNamespace};
}

} // namespace penstock
