#include "app/api/routes.h"

#include <ranges>

namespace penstock::routes {

Answer listTargets(const Call& call) {
    const auto limit = TRY(call.limit());
    const std::string after = call.query("after");
    std::set<std::string> names(std::from_range, TRY(call.state.loads().targets(after, limit)));
    for (const std::string& served : call.project.settings().file()["served"].keys()) {
        if (served > after && !served.contains('*')) {
            names.insert(served);
        }
    }
    JsonArray items;
    for (const std::string& name : names | std::views::take(limit)) {
        JsonObject item{{"target", name}};
        for (const bool onlyGood : {false, true}) {
            for (JsonObject& load : TRY(call.state.loads().loads(name, INT64_MAX, 1, onlyGood))) {
                item[onlyGood ? "good" : "last"] = std::move(load);
            }
        }
        items.push_back(std::move(item));
    }
    return page(std::move(items), limit, "target");
}

Answer listLoads(const Call& call) {
    const auto limit = TRY(call.limit());
    const auto loads =
        TRY(call.state.loads().loads(call.names.at("name"), TRY(call.number("before", INT64_MAX)), limit));
    return page(JsonArray(loads.begin(), loads.end()), limit, "id");
}

} // namespace penstock::routes
