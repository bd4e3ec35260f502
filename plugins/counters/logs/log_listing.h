#pragma once

#include "plugins/counters/counter_settings.h"
#include "plugins/counters/logs/log_file.h"

namespace penstock::counters {

/// A file that may be a log.
struct Sighting {
    enum class Name {
        Matching, ///< `logs` matches it.
        Rotated,  ///< It is such a name with a number, a date or `.gz` added.
        Other,
    };

    Path path;
    FileStatus status;
    Name name = Name::Other;
};

/// By inode, so that a file with several names is there once.
using Sightings = std::map<std::string, Sighting>;

Result<Sightings> listLogs(const CounterSettings& settings);

/// The files in a folder, and in the folders in it.
Sightings listFiles(const Path& folder);

} // namespace penstock::counters
