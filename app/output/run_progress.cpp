#include "app/output/run_progress.h"

#include "app/output/console.h"
#include "app/output/run_text.h"

#include <QByteArray>

#include <sys/ioctl.h>
#include <unistd.h>

namespace penstock {
namespace {

int colourOf(TaskState state) {
    constexpr int red = 31;
    constexpr int green = 32;
    constexpr int yellow = 33;
    constexpr int cyan = 36;
    switch (state) {
    case TaskState::Succeeded:
        return green;
    case TaskState::Failed:
        return red;
    case TaskState::Running:
        return cyan;
    default:
        return yellow;
    }
}

// Lines that scroll off the top could not be redrawn.
int roomForLiveLines() {
    constexpr int usualRows = 24;
    winsize size{};
    ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return std::max((size.ws_row > 0 ? size.ws_row : usualRows) - 3, 1);
}

} // namespace

RunProgress::RunProgress(ProjectLayout layout, const Pipeline& pipeline)
    : m_layout(std::move(layout)),
      m_isLive(::isatty(STDERR_FILENO) != 0 && qgetenv("TERM") != "dumb"),
      m_hasColour(m_isLive && qEnvironmentVariableIsEmpty("NO_COLOR")) {
    constexpr std::size_t widest = 30;
    for (const TaskSpec& task : pipeline.tasks) {
        m_nameWidth = std::clamp(task.name.size(), m_nameWidth, widest);
    }
}

std::optional<Duration> RunProgress::refreshInterval() const {
    return m_isLive ? std::optional(Duration(100)) : std::nullopt;
}

void RunProgress::update(const RunRecord& run, const Plan::Actions& actions) {
    std::string text =
        m_liveLineCount > 0 ? fmt::format("\r\x1b[{}A\x1b[J", std::exchange(m_liveLineCount, 0)) : "";
    if (!std::exchange(m_hasBegun, true)) {
        text += runTitle(run.context) + "\n";
    }
    text += events(run, actions);
    if (m_isLive && !hasEnded(run.state)) {
        // Without wrapping, each line takes one row however long it is.
        text += "\x1b[?7l" + liveLines(run) + "\x1b[?7h";
    }
    printNote(text);
}

std::string RunProgress::line(std::string_view task, TaskState state, std::string_view time,
                              std::string_view message) const {
    std::string label = fmt::format("{:<9}", nameOf(state));
    if (m_hasColour) {
        label = fmt::format("\x1b[{}m{}\x1b[0m", colourOf(state), label);
    }
    std::string text = fmt::format("  {:<{}}  {}  {:>6}  {}", task, m_nameWidth, label, time,
                                   printableLines(message, "    "));
    text.erase(text.find_last_not_of(' ') + 1);
    return text + "\n";
}

std::string RunProgress::events(const RunRecord& run, const Plan::Actions& actions) const {
    std::string text;
    for (const AttemptRecord& attempt : actions.changedAttempts) {
        const TaskRecord& task = run.tasks[attempt.task];
        if (attempt.ended) {
            const bool isLast = attempt.number == task.attempts && hasEnded(task.state);
            text += line(task.name, isLast ? task.state : TaskState::Retrying,
                         elapsedText(attempt.started, attempt.ended), attempt.message);
        } else if (!m_isLive) {
            text += line(task.name, TaskState::Running, "",
                         attempt.number > 1 ? fmt::format("attempt {}", attempt.number) : "");
        }
    }
    for (const TaskRef& ref : actions.changedTasks) {
        if (const TaskRecord& task = run.tasks[ref.task]; hasEnded(task.state) && task.attempts == 0) {
            text += line(task.name, task.state, "", task.report.message);
        }
    }
    return text;
}

std::string RunProgress::liveLines(const RunRecord& run) {
    std::string text;
    const int room = roomForLiveLines();
    for (const TaskRecord& task : run.tasks) {
        if (task.state == TaskState::Running && m_liveLineCount < room) {
            const AttemptFiles files(m_layout, run.context.id, task.name, task.attempts);
            const std::string doing = printable(readFile(files.progress()).value_or(files.lastLogLine()));
            text += line(task.name, task.state, elapsedText(task.started, std::nullopt), doing);
            ++m_liveLineCount;
        }
    }
    ++m_liveLineCount;
    return text + fmt::format("  {}: {}\n", elapsedText(run.started, std::nullopt), taskTally(run));
}

} // namespace penstock
