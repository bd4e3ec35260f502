#pragma once

#include "core/model/json.h"

#include <span>

namespace penstock {

/// Shows runs on standard error: a line for each thing that happens. On a terminal the tasks at work stand
/// below those lines instead, redrawn with their times and progress.
class RunProgress {
public:
    /// `tasks` is an object with their names, which line up the columns.
    explicit RunProgress(const Json& tasks);

    /// Whether `show` has a use for the progress of runs.
    bool isLive() const { return m_isLive; }

    // These add lines for the next `show`.
    void addText(std::string_view line) { m_pending.append(line).append("\n"); }
    void addTaskEvent(const Json& task);

    void show(std::span<const Json> progressOfRuns = {});

private:
    std::string line(std::string_view task, const Json& record, std::string_view message) const;

    bool m_isLive;
    bool m_hasColour;
    std::size_t m_nameWidth = 0;
    std::string m_pending;
    int m_liveLineCount = 0;
};

} // namespace penstock
