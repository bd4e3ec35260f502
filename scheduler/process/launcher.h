#pragma once

#include "core/project/project.h"
#include "scheduler/process/attempt_ending.h"
#include "scheduler/process/command.h"
#include "scheduler/process/shim_starter.h"

namespace penstock {

/// The path of this process's program.
inline Path ownProgram() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

/// Runs each attempt under a shim of its own, or adopts the shim that an earlier process started. The
/// attempts of an attached run stop if this process dies; all others go on. For the main thread only.
class Launcher final : public Runner {
public:
    /// `program` is `penstock`, which has the shim beside it. `project` must outlive this.
    Launcher(const Project& project, Path program);
    Launcher(Launcher&&) = delete;
    /// Stops the attempts of attached runs that it started, and waits for them.
    ~Launcher() override;

    /// Can be read when `collect` has something to find.
    int descriptor() const { return m_watches.get(); }

    std::string bootId() const override { return m_bootId; }
    Result<void> probe() override;
    void guardSecrets(const std::set<Secret>& secrets) override {
        m_secrets.insert(secrets.begin(), secrets.end());
    }
    Result<void> ensure(const Attempt& attempt, bool mayStart) override;
    void stop(const AttemptId& id, bool kills) override;
    Result<void> collect() override;
    const std::map<AttemptId, EndedAttempt>& ended() const override { return m_ended; }
    void forget(const AttemptId& id) override;
    bool hasScratch(RunId run) const override { return isFolder(layout().runScratch(run)); }
    void discardScratch(RunId run) override { discard(layout().runScratch(run)); }
    void discardFiles(RunId run) override { discard(layout().runFolder(run)); }

private:
    struct Watched {
        AttemptId id;
        AttemptTerms terms;
        bool isAttached = false;
        pid_t child = 0; ///< 0 for a shim that was adopted.
        Descriptor shim{};
    };

    const ProjectLayout& layout() const { return m_project.settings().layout(); }
    Result<void> start(const Attempt& attempt, Watched watched);
    Result<void> adopt(Watched watched, bool wasWatched);
    Result<void> watch(Watched watched);
    void finish(const AttemptId& id, EndedAttempt ended);

    const Project& m_project;
    Path m_program;
    ShimStarter m_shims;
    std::string m_bootId;
    Descriptor m_watches;
    std::set<Secret> m_secrets;
    std::map<AttemptId, Watched> m_live;
    std::map<AttemptId, EndedAttempt> m_ended;
};

} // namespace penstock
