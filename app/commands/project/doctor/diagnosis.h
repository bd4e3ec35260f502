#pragma once

#include "core/project/project.h"

namespace penstock {

/// What `penstock doctor` found of one thing.
struct Diagnosis {
    /// From the best to the worst, which decides the exit status.
    enum class Level { Fine, Doubtful, Faulty, Unreachable, Mistaken };

    std::string check;
    std::string subject;
    Level level = Level::Fine;
    std::string message;
};

using Diagnoses = std::vector<Diagnosis>;

/// Whether this user can work in the project, and others cannot. It leaves all as it was.
Diagnoses examinePermissions(const Project& project);
/// Disk space, connections and channels. Nothing is written to them, and no message is sent.
Diagnoses examineSurroundings(const Project& project);

} // namespace penstock
