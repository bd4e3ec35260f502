#pragma once

#include "core/model/setting.h"

#include <map>

namespace penstock {

/// What plugins add to project files, known from their metadata alone.
struct Extensions {
    struct ConnectionType {
        Setting schema; ///< JSON Schema of a connection's settings, less its `type`.
        bool runsSql = false;
        bool storesRows = false;
        bool loadsTables = false;
    };

    std::map<std::string, ConnectionType, std::less<>> connectionTypes;
    /// By the key that names the kind in a task: JSON Schema of what stands under that key.
    std::map<std::string, Setting, std::less<>> taskKinds;
    /// Why each plugin that could not be read is missing from the above.
    std::vector<std::string> unreadable;
};

} // namespace penstock
