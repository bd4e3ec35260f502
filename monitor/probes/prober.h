#pragma once

#include "core/project/project.h"
#include "monitor/errands.h"
#include "monitor/probes/probe_spec.h"
#include "monitor/raising/alert_book.h"

namespace penstock {

/// Sends each probe out when it is due, keeps what it finds, and raises its alert.
class Prober {
public:
    /// `program` is `penstock`, whose `probe` command does the looking. The references must outlive this.
    Prober(const Project& project, State& state, Errands& errands, Path program)
        : m_project(project), m_state(state), m_errands(errands), m_program(std::move(program)) {}

    // Each is for inside a transaction.

    /// Takes the probes from the project as it is now.
    Result<void> reload(AlertBook& book);
    /// Gives when the next probe is due.
    Result<Instant> step(const std::map<std::string, Errands::Ending>& endings, AlertBook& book);

private:
    struct Probe {
        ProbeSpec spec;
        Instant started{};
    };
    Result<void> start(const ProbeSpec& spec, Instant now);
    Result<void> take(const ProbeSpec& spec, const Errands::Ending& ending, AlertBook& book);

    const Project& m_project;
    State& m_state;
    Errands& m_errands;
    Path m_program;
    std::map<std::string, Probe> m_probes;
};

} // namespace penstock
