#include "app/output/progress_bar.h"

#include "app/output/console.h"
#include "core/model/text.h"
#include "core/model/time.h"

#include <algorithm>

namespace penstock {

using namespace std::chrono_literals;

ProgressBar::ProgressBar() : m_isLive(canRedraw()) {}

ProgressBar::~ProgressBar() {
    if (m_isLive) {
        printNote("\r\x1b[K");
    }
}

void ProgressBar::show(std::string_view text, std::optional<double> share) {
    const auto now = Clock::now();
    const auto step = text.substr(0, text.find(' '));
    const bool isNewStep = step != m_step;
    if (isNewStep) {
        m_step = step;
        m_stepBegan = now;
    }
    if (m_isLive ? !isNewStep && now - m_shownAt < 100ms : now - m_shownAt < 5s) {
        return;
    }
    m_shownAt = now;
    std::string line = printable(text);
    if (share) {
        constexpr std::size_t width = 20;
        const double done = std::clamp(*share, 0.0, 1.0);
        line = fmt::format("[{:<{}}] {:3}%  {}", std::string(static_cast<std::size_t>(done * width), '#'),
                           width, static_cast<int>(done * 100), line);
        if (done > 0 && now - m_stepBegan > 1s) {
            line += fmt::format(", {} left", formatDuration(std::chrono::ceil<std::chrono::seconds>(
                                                 (now - m_stepBegan) * (1 / done - 1))));
        }
    }
    // The cursor goes back to the start, so that a line of the log takes the bar's place.
    printNote(m_isLive ? "\r\x1b[K\x1b[?7l" + line + "\x1b[?7h\r" : line + "\n");
}

} // namespace penstock
