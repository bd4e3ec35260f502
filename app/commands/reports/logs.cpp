#include "app/commands/reports/find_run.h"
#include "app/output/console.h"
#include "core/model/text.h"

namespace penstock {
namespace {

// Prints an attempt's log from `offset` on, and moves the offset to its end.
Result<void> printRest(Client& client, ApiPath task, std::int64_t attempt, std::size_t& offset) {
    task.emplace_back("log");
    while (true) {
        const std::string text = TRY(client.call(
            "GET", task, {{"attempt", std::to_string(attempt)}, {"offset", std::to_string(offset)}}));
        if (text.empty()) {
            return {};
        }
        TRY(printResult(text));
        offset += text.size();
    }
}

} // namespace

Result<void> logsCommand(const Options& options) {
    const auto client = TRY(Client::open(options.target, Client::Purpose::Read));
    const std::string run = toText(TRY(findRunOf(*client, options)).at("run"));
    const ApiPath path{"runs", run, "tasks", options.task};
    std::map<std::int64_t, std::size_t> printed;
    while (true) {
        // The state is read before the logs, so that they are whole if it says that the task has ended.
        const Json task = TRY(client->get(path));
        const auto attempts = task.at("attempts").as_int64();
        const auto state = fromName<TaskState>(stringAt(task, "state")).value_or(TaskState::Running);
        const auto last = options.attempt != 0 ? std::min<std::int64_t>(options.attempt, attempts) : attempts;
        for (std::int64_t attempt = std::max(options.attempt, 1); attempt <= last; ++attempt) {
            if (!printed.contains(attempt) && attempts > 1) {
                printNote(fmt::format("--- attempt {}\n", attempt));
            }
            TRY(printRest(*client, path, attempt, printed[attempt]));
        }
        if (options.follow && !hasEnded(state)) {
            if (!client->isDaemon() &&
                !TRY(client->get({"runs", run, "progress"})).as_object().contains("attached") &&
                !TRY(client->get(path)).as_object().contains("ended")) {
                return fail(Error::Kind::Unreachable,
                            "no daemon is running, so the end of {} will not be seen until one is",
                            options.task);
            }
            TRY(client->pass(Duration(100)));
            continue;
        }
        if (options.attempt > attempts) {
            return invalid("{} had {} in run {}", options.task, counted(attempts, "attempt"), run);
        }
        if (task.at("has_logs") == false) {
            printNote("--- no log is kept for this run\n");
        }
        if (const std::string message = stringOrEmpty(task, "message"); state != TaskState::Succeeded) {
            printNote(fmt::format("--- {}{}{}\n", nameOf(state), message.empty() ? "" : ": ",
                                  printableLines(message)));
        }
        return {};
    }
}

} // namespace penstock
