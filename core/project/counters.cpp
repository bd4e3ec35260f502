#include "core/project/counters.h"

#include "core/model/text.h"

namespace penstock {

Result<void> requireCounter(const ProjectSettings& project, std::string_view name) {
    const Setting& counters = project.file()["counters"];
    if (counters.find(name) == nullptr) {
        return fail(Error::Kind::NotFound, "there is no counter {}{}", excerpt(name),
                    suggestion(name, counters.keys()));
    }
    return {};
}

} // namespace penstock
