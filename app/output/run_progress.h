#pragma once

#include "scheduler/runner.h"

namespace penstock {

/// Shows a run on standard error: a line for each thing that happens. On a terminal the tasks at work stand
/// below those lines instead, redrawn with their times and progress.
class RunProgress final : public RunWatcher {
public:
    RunProgress(ProjectLayout layout, const Pipeline& pipeline);

    void update(const RunRecord& run, const Plan::Actions& actions) override;
    std::optional<Duration> refreshInterval() const override;

private:
    std::string line(std::string_view task, TaskState state, std::string_view time,
                     std::string_view message) const;
    std::string events(const RunRecord& run, const Plan::Actions& actions) const;
    std::string liveLines(const RunRecord& run);

    ProjectLayout m_layout;
    bool m_isLive;
    bool m_hasColour;
    std::size_t m_nameWidth = 0;
    bool m_hasBegun = false;
    int m_liveLineCount = 0;
};

} // namespace penstock
