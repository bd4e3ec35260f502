#include "tests/scheduler/fake_machine.h"

namespace penstock {

void FakeMachine::end(const AttemptId& id, Outcome outcome) {
    claims.at(id).result = AttemptResult{outcome};
    live.erase(live.find(id));
}

void FakeMachine::reboot(bool losesClaims) {
    ++boots;
    for (const AttemptId& id : std::exchange(live, {})) {
        claims.at(id).result = AttemptResult{Outcome::Lost};
        if (losesClaims) {
            claims.erase(id);
        }
    }
}

std::string FakeRunner::bootId() const {
    m_machine.onTouch();
    return std::to_string(m_machine.boots);
}

Result<void> FakeRunner::ensure(const Attempt& attempt, bool mayStart) {
    m_machine.onTouch();
    const AttemptId id = attempt.id();
    if (!m_machine.claims.contains(id)) {
        TRY(probe());
        if (mayStart) {
            m_machine.onStart(attempt);
            m_machine.live.insert(id);
        }
        m_machine.claims[id] = {attempt.spec().pool,
                                mayStart ? std::nullopt : std::optional(AttemptResult{Outcome::Lost})};
    }
    m_machine.onTouch();
    m_watched.insert(id);
    return collect();
}

void FakeRunner::stop(const AttemptId& id, bool /*kills*/) {
    m_machine.onTouch();
    if (m_watched.contains(id) && m_machine.live.contains(id)) {
        m_machine.end(id, Outcome::Cancelled);
    }
}

Result<void> FakeRunner::collect() {
    for (const AttemptId& id : m_watched) {
        if (const auto& result = m_machine.claims.at(id).result) {
            m_ended[id] = {*result};
        }
    }
    return {};
}

void FakeRunner::forget(const AttemptId& id) {
    m_machine.onTouch();
    m_watched.erase(id);
    m_ended.erase(id);
}

void FakeRunner::discardFiles(RunId run) {
    m_machine.onTouch();
    m_machine.claims.erase(m_machine.claims.lower_bound({run, "", 0}),
                           m_machine.claims.lower_bound({run + 1, "", 0}));
}

} // namespace penstock
