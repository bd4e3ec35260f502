#include "app/commands/commands.h"
#include "app/commands/history.h"
#include "app/output/console.h"
#include "app/output/run_text.h"
#include "scheduler/process/attempt_files.h"

#include <fcntl.h>
#include <thread>
#include <unistd.h>

namespace penstock {
namespace {

struct FoundTask {
    RunContext run;
    TaskRecord task;
};

Result<FoundTask> findTask(const ProjectLayout& layout, const LogsOptions& options) {
    auto runs =
        TRY(TRY(History::open(layout)).runs(options.pipeline, 1, options.run != 0 ? options.run : INT64_MAX));
    if (options.run != 0 && (runs.empty() || runs.front().context.id != options.run)) {
        return invalid("{} has no run {}", options.pipeline, options.run);
    }
    if (runs.empty()) {
        return fail("{} has not run yet", options.pipeline);
    }
    std::vector<std::string> names;
    for (TaskRecord& task : runs.front().tasks) {
        if (task.name == options.task) {
            return FoundTask{runs.front().context, std::move(task)};
        }
        names.push_back(task.name);
    }
    return invalid("{} has no task {}{}", runTitle(runs.front().context), excerpt(options.task),
                   suggestion(options.task, names));
}

// Prints the file from `offset` on, and moves the offset to its end. An attempt that never started has no
// log.
Result<void> printRest(const Path& log, off_t& offset) {
    if (!pathExists(log)) {
        return {};
    }
    const Descriptor file = TRY(openFile(log, O_RDONLY));
    std::string block(64 << 10, '\0');
    while (const auto count = ::pread(file.get(), block.data(), block.size(), offset)) {
        if (count < 0) {
            return fileFailure("read", log);
        }
        TRY(printResult({block.data(), static_cast<std::size_t>(count)}));
        offset += count;
    }
    return {};
}

} // namespace

Result<void> logsCommand(const ProjectLayout& layout, const LogsOptions& options) {
    LogsOptions pinned = options;
    std::map<int, off_t> printed;
    while (true) {
        // The state is read before the logs, so that they are whole if it says that the task has ended.
        const auto [run, task] = TRY(findTask(layout, pinned));
        pinned.run = run.id;
        const int last = options.attempt != 0 ? std::min(options.attempt, task.attempts) : task.attempts;
        for (int attempt = std::max(options.attempt, 1); attempt <= last; ++attempt) {
            if (!printed.contains(attempt) && task.attempts > 1) {
                printNote(fmt::format("--- attempt {}\n", attempt));
            }
            TRY(printRest(AttemptFiles(layout, run.id, task.name, attempt).log(), printed[attempt]));
        }
        if (options.follow && !hasEnded(task.state)) {
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
            continue;
        }
        if (options.attempt > task.attempts) {
            return invalid("{} had {} in {}", task.name, counted(task.attempts, "attempt"), runTitle(run));
        }
        if (task.state != TaskState::Succeeded) {
            printNote(fmt::format("--- {}{}{}\n", nameOf(task.state), task.report.message.empty() ? "" : ": ",
                                  printableLines(task.report.message)));
        }
        return {};
    }
}

} // namespace penstock
