#include "app/output/run_progress.h"

#include "app/output/console.h"
#include "app/output/run_text.h"
#include "core/model/text.h"

#include <QByteArray>

#include <sys/ioctl.h>
#include <unistd.h>

namespace penstock {
namespace {

int colourOf(std::string_view state) {
    constexpr int red = 31;
    constexpr int green = 32;
    constexpr int yellow = 33;
    constexpr int cyan = 36;
    return state == "succeeded" ? green : state == "failed" ? red : state == "running" ? cyan : yellow;
}

// Lines that scroll off the top could not be redrawn.
int roomForLiveLines() {
    constexpr int usualRows = 24;
    winsize size{};
    ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return std::max((size.ws_row > 0 ? size.ws_row : usualRows) - 2, 1);
}

} // namespace

RunProgress::RunProgress(const Json& tasks)
    : m_isLive(canRedraw()), m_hasColour(m_isLive && qEnvironmentVariableIsEmpty("NO_COLOR")) {
    constexpr std::size_t widest = 30;
    for (const auto& task : tasks.as_object()) {
        m_nameWidth = std::clamp(task.key().size(), m_nameWidth, widest);
    }
}

void RunProgress::addTaskEvent(const Json& task) {
    const auto attempt = task.at("attempts").as_int64();
    if (task.as_object().contains("ended") || !task.as_object().contains("started")) {
        m_pending += line(stringAt(task, "task"), task, stringOrEmpty(task, "message"));
    } else if (!m_isLive) {
        m_pending +=
            line(stringAt(task, "task"), task, attempt > 1 ? fmt::format("attempt {}", attempt) : "");
    }
}

void RunProgress::show(std::span<const Json> progressOfRuns) {
    std::string text = m_liveLineCount > 0 ? fmt::format("\r\x1b[{}A\x1b[J", m_liveLineCount) : "";
    text += std::exchange(m_pending, {});
    std::vector<std::string> lines;
    for (const Json& run : progressOfRuns) {
        lines.push_back("  " + printable(runSummary(run)) + "\n");
        for (const auto& [name, task] : run.at("tasks").as_object()) {
            lines.push_back(line(name, task, printable(stringOrEmpty(task, "progress"))));
        }
    }
    m_liveLineCount = std::min(static_cast<int>(lines.size()), roomForLiveLines());
    // Without wrapping, each line takes one row however long it is.
    printNote(lines.empty()
                  ? text
                  : text + "\x1b[?7l" + join(std::span(lines).first(m_liveLineCount), "") + "\x1b[?7h");
}

std::string RunProgress::line(std::string_view task, const Json& record, std::string_view message) const {
    const std::string state = stringAt(record, "state");
    std::string label = fmt::format("{:<9}", state);
    if (m_hasColour) {
        label = fmt::format("\x1b[{}m{}\x1b[0m", colourOf(state), label);
    }
    const std::string time = m_isLive || record.as_object().contains("ended") ? elapsedText(record) : "";
    std::string text = fmt::format("  {:<{}}  {}  {:>6}  {}", printable(task), m_nameWidth, label, time,
                                   printableLines(message, "    "));
    text.erase(text.find_last_not_of(' ') + 1);
    return text + "\n";
}

} // namespace penstock
