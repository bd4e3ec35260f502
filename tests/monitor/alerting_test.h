#pragma once

#include "monitor/delivery/dispatcher.h"
#include "monitor/raising/watcher.h"
#include "tests/scheduler/scheduling_test.h"

namespace penstock {

/// The scheduler's world with alerts raised and dispatched in it, each only when it asks to be woken.
class AlertingTest : public SchedulingTest {
protected:
    void begin(std::string_view pipeline, std::string_view alerts = "") {
        start(pipeline, fmt::format("channels: {{ops: {0}, boss: {0}}}\nalerts: {{{1}}}",
                                    "{type: webhook, url: 'http://127.0.0.1/'}",
                                    alerts.empty() ? "routes: [{to: ops}]" : alerts));
        wake();
    }

    void crashAndReturnAfter(Duration down) {
        now += down;
        m_watcher.reset();
        m_dispatcher.reset();
        restart();
        settle();
    }

    /// Lets time pass. Gives the messages meanwhile, as `10s ops: new TaskFailed p.a, resolved …; 20s …`.
    std::string heardIn(Duration time) {
        const Instant from = now;
        std::vector<std::string> messages;
        for (bool isLast = false; !isLast;) {
            isLast = now >= from + time;
            const Instant next =
                std::min({wake(), from + time, scheduler->nextWake().value_or(Instant::max())});
            for (const std::string& message : takeMessages()) {
                messages.push_back(formatDuration(std::chrono::floor<std::chrono::seconds>(now - from)) +
                                   " " + message);
            }
            pass(next - now);
        }
        return join(messages, "; ");
    }

    Alert alert(std::int64_t id) { return must(state.alerts().find(id)); }

    /// Runs `p` by hand, giving each task this long.
    void runTaking(Duration eachTask) {
        for (trigger(); !machine.live.empty(); finish(live())) {
            heardIn(eachTask);
        }
    }

    std::vector<Notification> m_sent;

private:
    Instant wake() {
        if (!m_watcher) {
            m_watcher.emplace(*project, state, *scheduler);
            m_dispatcher.emplace(state);
        }
        AlertBook book(state, now);
        must(m_watcher->step(book));
        return std::min(m_watcher->nextWake(),
                        must(m_dispatcher->dispatch(project->settings(), book, false)));
    }

    std::vector<std::string> takeMessages() {
        std::vector<std::string> texts;
        for (const auto& [channel, count] : must(state.outbox().pendingCounts())) {
            for (Message& message : must(state.outbox().pending(channel))) {
                std::vector<std::string> parts;
                for (const Mention& mention :
                     m_sent.emplace_back(must(state.outbox().notification(message.id))).mentions) {
                    const Alert& told = mention.alert;
                    parts.push_back(fmt::format("{} {} {}{}{}{}", nameOf(mention.occasion),
                                                told.label("alertname"), told.label("file"),
                                                told.label("pipeline"),
                                                told.labels.contains("task") ? "." : "", told.label("task")));
                }
                texts.push_back(channel + ": " +
                                (parts.size() > 5 ? counted(std::ssize(parts), "alert") : join(parts, ", ")));
                message.ended = now;
                must(state.outbox().save(message));
            }
        }
        return texts;
    }

    std::optional<Watcher> m_watcher;
    std::optional<Dispatcher> m_dispatcher;
};

} // namespace penstock
