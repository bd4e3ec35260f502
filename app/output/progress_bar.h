#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace penstock {

/// Shows one piece of work on standard error: on a terminal as one line that is redrawn and at last erased,
/// and elsewhere as a plain line every few seconds.
class ProgressBar {
public:
    ProgressBar();
    ProgressBar(ProgressBar&&) = delete;
    ~ProgressBar();

    /// Cheap enough for every batch. The first word of `text` names the step, and `share` says how much of it
    /// is done.
    void show(std::string_view text, std::optional<double> share = {});

private:
    using Clock = std::chrono::steady_clock;

    bool m_isLive;
    std::string m_step;
    Clock::time_point m_stepBegan;
    Clock::time_point m_shownAt = Clock::now();
};

} // namespace penstock
