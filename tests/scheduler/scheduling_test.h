#pragma once

#include "tests/scheduler/world.h"

#include <gmock/gmock.h>

namespace penstock {

class SchedulingTest : public testing::Test, protected World {
protected:
    /// Starts a daemon on a project whose pipeline `p` is this.
    void start(std::string_view pipeline, std::string_view settings = "") {
        files.settings(settings);
        files.pipeline("p", pipeline);
        restart();
        must(failOnAny(project.value().allProblems()));
        settle();
    }

    RunId trigger(const std::string& pipeline = "p", const RunRequest& request = {}) {
        return must(scheduler->trigger(pipeline, request, actor()));
    }

    std::string why(RunId id, std::size_t task) {
        return must(scheduler->whyTasksWait(must(state.runs().find(id)), now)).at(task);
    }
};

} // namespace penstock
