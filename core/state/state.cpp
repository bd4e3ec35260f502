#include "core/state/state.h"

#include "resources/resources.h"

namespace penstock {
namespace {

std::vector<std::string> migrations() {
    std::vector<std::string> scripts;
    for (auto& [name, sql] : resourcesUnder("migrations")) {
        scripts.push_back(std::move(sql));
    }
    return scripts;
}

} // namespace

Result<State> State::open(const Path& file) {
    TRY(createPrivateFolder(file.parent_path()));
    return State(TRY(Sqlite::open(file, migrations())));
}

Result<State> State::inMemory() {
    return State(TRY(Sqlite::open({}, migrations())));
}

} // namespace penstock
