#include "app/counters/supervised_tailer.h"

#include "app/client/daemon_client.h"
#include "app/counters/open_counter.h"
#include "core/io/sleep.h"
#include "core/model/log.h"

#include <thread>

namespace penstock {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// When this host's stream was last written, by whoever has it.
std::string pulseOf(const Json& status) {
    const Setting all = settingFromJson(status);
    for (const Setting& tailer : all["tailers"].children) {
        if (tailer["local"].boolean() == true) {
            return tailer["heard"].text;
        }
    }
    return {};
}

class SupervisedTailer {
public:
    SupervisedTailer(const ProjectSettings& project, std::string name, Counter& counter)
        : m_daemon{.layout = project.layout(), .timeout = 3s},
          m_name(std::move(name)),
          m_counter(counter),
          m_longestQuiet(2 * std::max<Duration>(
                                 project.file()["counters"][m_name]["flush"].duration().value_or(0s), 5s)) {}

    Result<void> run(const std::stop_token& stop) {
        const std::jthread reporter([this](const std::stop_token& ending) {
            // The first pause lets the tailer sign in, and its old position raise no alert.
            for (sleepFor(300ms, ending); !ending.stop_requested(); sleepFor(1s, ending)) {
                // A daemon that cannot hear it notices the silence.
                std::ignore = report();
            }
        });
        while (!stop.stop_requested()) {
            const auto tailed = m_counter.tail({}, stop);
            if (tailed || tailed.error().kind != Error::Kind::Refused) {
                return tailed;
            }
            noteRefusal(tailed.error().message);
            awaitQuiet(stop);
        }
        return {};
    }

private:
    Result<Json> status() { return parseJson(TRY(m_counter.ask("status", {}))); }

    // By this host's steady clock, since the other's may be set wrong.
    void awaitQuiet(const std::stop_token& stop) {
        std::string last;
        for (auto moved = Clock::now(); !stop.stop_requested() && Clock::now() - moved < m_longestQuiet;
             sleepFor(500ms, stop)) {
            const auto pulse = status().transform(pulseOf);
            if (!pulse || std::exchange(last, *pulse) != *pulse) {
                moved = Clock::now();
            }
        }
        const std::scoped_lock lock(m_mutex);
        m_pulseAtRetry = last;
    }

    void noteRefusal(const std::string& refusal) {
        const std::scoped_lock lock(m_mutex);
        m_pulseAtRetry.reset();
        if (std::exchange(m_refusal, refusal) != refusal) {
            log::warning("counter {} stands by: {}", m_name, refusal);
        }
    }

    // A refusal stands until a new try moves the stream, or else each failed try would resolve its alert.
    std::string refusalGiven(const Json& status) {
        const std::scoped_lock lock(m_mutex);
        if (m_pulseAtRetry && *m_pulseAtRetry != pulseOf(status)) {
            m_refusal.clear();
        }
        return m_refusal;
    }

    Result<void> report() {
        JsonObject body;
        if (auto found = status()) {
            body["refusal"] = refusalGiven(*found);
            body["status"] = std::move(*found);
        } else {
            body["failure"] = found.error().message;
            body["unreachable"] = found.error().kind == Error::Kind::Unreachable;
        }
        TRY(TRY(connectToOwner(m_daemon))->post({"counters", m_name, "reports"}, body));
        return {};
    }

    Target m_daemon;
    std::string m_name;
    Counter& m_counter;
    Duration m_longestQuiet;
    std::mutex m_mutex;
    std::string m_refusal;
    std::optional<std::string> m_pulseAtRetry;
};

} // namespace

Result<void> tailForDaemon(const ProjectSettings& project, const std::string& name,
                           const std::stop_token& stop) {
    const auto counter = TRY(openCounter(project, name));
    return SupervisedTailer(project, name, *counter).run(stop);
}

} // namespace penstock
