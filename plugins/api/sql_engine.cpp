#include "plugins/api/sql_engine.h"

namespace penstock {

Result<std::vector<Column>> SqlEngine::describe(const std::string& relation) {
    return TRY(query(fmt::format("SELECT * FROM {} LIMIT 0", relation)))->columns();
}

} // namespace penstock
