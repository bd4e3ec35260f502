#include "app/commands/actions/follow.h"

#include "app/output/console.h"
#include "app/output/run_progress.h"
#include "app/output/run_text.h"
#include "core/model/text.h"

#include <csignal>

namespace penstock {
namespace {

using namespace std::chrono_literals;

RunState stateOf(const Json& run) {
    return fromName<RunState>(stringAt(run, "state")).value_or(RunState::Running);
}

class Follower {
public:
    Follower(Client& client, const Followed& followed)
        : m_client(client),
          m_progress(followed.tasks),
          m_open(followed.runs),
          m_isOneRun(followed.runs.size() == 1),
          m_after(followed.afterEvent) {}

    bool isDone() const { return m_open.empty(); }
    bool haveAllSucceeded() const { return m_haveAllSucceeded; }
    RunProgress& progress() { return m_progress; }

    Result<void> catchUp() {
        constexpr std::size_t perPage = 1000;
        for (bool hasMore = true; hasMore && !isDone();) {
            const Json page = TRY(m_client.get({"events"}, {{"format", "json"},
                                                            {"after", std::to_string(m_after)},
                                                            {"limit", std::to_string(perPage)}}));
            for (const Json& event : page.at("items").as_array()) {
                take(stringAt(event, "kind"), event.at("data"));
            }
            m_after = page.at("next").as_int64();
            hasMore = page.at("items").as_array().size() == perPage;
        }
        std::vector<Json> live;
        if (m_progress.isLive() && !isDone()) {
            for (const RunId id : m_running.empty() ? std::set{*m_open.begin()} : m_running) {
                live.push_back(TRY(m_client.get({"runs", std::to_string(id), "progress"})));
            }
        }
        m_progress.show(live);
        return {};
    }

private:
    void take(std::string_view kind, const Json& data) {
        const RunId id = kind == "run" || kind == "task" ? data.at("run").as_int64() : 0;
        if (!m_open.contains(id)) {
            return;
        }
        if (kind == "task") {
            // With several runs at once, a task's line needs to say whose it is.
            if (std::exchange(m_lastShown, id) != id && m_titles.contains(id)) {
                m_progress.addText(m_titles[id]);
            }
            m_progress.addTaskEvent(data);
        } else if (stateOf(data) == RunState::Running) {
            m_running.insert(id);
            m_titles[id] = runTitle(data);
        } else if (hasEnded(stateOf(data))) {
            m_haveAllSucceeded &= stateOf(data) == RunState::Succeeded;
            m_open.erase(id);
            m_running.erase(id);
            m_titles.erase(id);
            if (!m_isOneRun && data.as_object().contains("started")) {
                m_progress.addText(runSummary(data));
            }
        }
    }

    Client& m_client;
    RunProgress m_progress;
    std::set<RunId> m_open;
    bool m_isOneRun;
    std::int64_t m_after;
    std::set<RunId> m_running;
    std::map<RunId, std::string> m_titles;
    RunId m_lastShown = 0;
    bool m_haveAllSucceeded = true;
};

} // namespace

Result<StopSignals> captureInterrupts() {
    // A reader of the progress that goes away, such as `head`, must not take the run with it.
    std::ignore = std::signal(SIGPIPE, SIG_IGN);
    return StopSignals::capture();
}

Result<bool> follow(Client& client, const Followed& followed, const StopSignals& signals) {
    constexpr Duration patience = 30s;
    Follower follower(client, followed);
    const Instant start = currentInstant();
    for (Instant lastHeard = start; true;) {
        const auto heard = follower.catchUp();
        const bool isInterrupted = signals.take();
        const Instant now = currentInstant();
        if (heard) {
            lastHeard = now;
        } else if (heard.error().kind != Error::Kind::Unreachable || now - lastHeard > patience ||
                   isInterrupted) {
            follower.progress().show();
            return fail(heard.error().kind, "{}{}", heard.error().message,
                        client.isDaemon()
                            ? "; the run is not cancelled, and `penstock status` will show how it went"
                            : "");
        }
        if (follower.isDone()) {
            return follower.haveAllSucceeded();
        }
        // It is refused only if the runs have just ended.
        if (const auto cancelled = isInterrupted ? client.post(followed.cancel) : Json();
            !cancelled && cancelled.error().kind != Error::Kind::Refused) {
            return Failure(cancelled.error());
        }
        // A short run is not kept waiting, and a long one is not pestered.
        TRY(client.pass(client.isDaemon() ? std::clamp<Duration>((now - start) / 20, 2ms, 100ms) : 100ms,
                        signals.descriptor()));
    }
}

Result<Json> followRun(Client& client, const Json& response, const StopSignals& signals) {
    const RunId id = response.at("run").as_int64();
    if (stateOf(response) == RunState::Waiting) {
        printNote(printable(runSummary(response)) + "\n");
    }
    const auto afterEvent = response.at("after_event").as_int64();
    // One that has ended may have done so in the action, and then has lines to show.
    if (!hasEnded(stateOf(response)) || response.as_object().contains("problems")) {
        TRY(follow(client, {{id}, afterEvent, response.at("tasks"), {"runs", std::to_string(id), "cancel"}},
                   signals));
    }
    return client.get({"runs", std::to_string(id)});
}

} // namespace penstock
