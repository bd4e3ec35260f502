#include "app/commands/commands.h"
#include "app/connections.h"
#include "app/counters/open_counter.h"
#include "app/counters/supervised_tailer.h"
#include "app/daemon/supervisor.h"
#include "app/output/console.h"
#include "core/io/stop_signals.h"
#include "core/model/log.h"
#include "core/model/text.h"
#include "core/project/project.h"

#include <csignal>

namespace penstock {

Result<void> runCounterCommand(const Options& options) {
    log::setLevel(log::Level::Info);
    std::ignore = std::signal(SIGPIPE, SIG_IGN);
    const std::stop_token stop = TRY(StopSignals::capture()).intoToken();
    if (options.supervisor != 0) {
        TRY(attachToSupervisor(options.supervisor));
    }
    const ProjectSettings project = TRY(Project::loadSettings(options.target.layout, findExtensions));
    return options.supervisor != 0
               ? tailForDaemon(project, options.name, stop)
               : TRY(openCounter(project, options.name))->tail({options.tailer, options.untilIdle}, stop);
}

Result<void> rebuildCounterCommand(const Options& options) {
    const auto day = TRY(options.given.parsedDate());
    if (!day && !options.all) {
        return invalid("rebuild needs --date YYYY-MM-DD, or --all");
    }
    for (const std::string& guard : options.given.allow) {
        if (guard != nameOf(Guard::Deletes)) {
            return invalid("--allow takes only deletes here, not {}", excerpt(guard));
        }
    }
    log::setLevel(log::Level::Info);
    const std::stop_token stop = TRY(StopSignals::capture()).intoToken();
    const auto counter = TRY(openCounter(options.target.layout, options.name));
    const std::int64_t events = TRY(counter->rebuild({day, !options.given.allow.empty()}, stop));
    return printResult(fmt::format("rebuilt {}{} from {} in the archive\n", options.name,
                                   day ? " for " + formatDate(*day) : "", counted(events, "event")));
}

Result<void> retireTailerCommand(const Options& options) {
    TRY(TRY(openCounter(options.target.layout, options.name))->retire(options.tailer));
    return printResult(fmt::format("{} keeps the counts of {}, and no longer waits for it\n", options.name,
                                   printable(options.tailer)));
}

} // namespace penstock
