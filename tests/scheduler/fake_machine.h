#pragma once

#include "scheduler/runner.h"

namespace penstock {

/// Thrown where a simulated scheduler dies.
struct Crash : std::exception {};

/// The processes and status files of a machine, which outlast any scheduler on it.
struct FakeMachine {
    struct Claim {
        std::string pool{};
        std::optional<AttemptResult> result{}; ///< Nothing while it is alive.
    };

    std::map<AttemptId, Claim> claims;
    std::set<AttemptId> live;
    std::set<RunId> runsWithoutScratch;
    int boots = 0;
    bool isDiskFull = false;
    std::function<void(const Attempt&)> onStart = [](const Attempt&) {};
    /// Called wherever the scheduler touches the machine, so that it can throw there.
    std::function<void()> onTouch = [] {};

    void end(const AttemptId& id, Outcome outcome);
    /// What was alive vanishes, and with `losesClaims` so does any sign that it began.
    void reboot(bool losesClaims);
};

/// One scheduler's view of the machine.
class FakeRunner final : public Runner {
public:
    explicit FakeRunner(FakeMachine& machine) : m_machine(machine) {}

    std::string bootId() const override;
    Result<void> probe() override { return m_machine.isDiskFull ? fail("the disk is full") : Result<void>(); }
    void guardSecrets(const std::set<Secret>& /*secrets*/) override {}
    Result<void> ensure(const Attempt& attempt, bool mayStart) override;
    void stop(const AttemptId& id, bool kills) override;
    Result<void> collect() override;
    const std::map<AttemptId, EndedAttempt>& ended() const override { return m_ended; }
    void forget(const AttemptId& id) override;
    bool hasScratch(RunId run) const override { return !m_machine.runsWithoutScratch.contains(run); }
    void discardScratch(RunId run) override { m_machine.runsWithoutScratch.insert(run); }
    void discardFiles(RunId run) override;

private:
    FakeMachine& m_machine;
    std::set<AttemptId> m_watched;
    std::map<AttemptId, EndedAttempt> m_ended;
};

} // namespace penstock
