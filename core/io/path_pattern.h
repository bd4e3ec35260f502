#pragma once

#include "core/io/file.h"

#include <functional>
#include <set>
#include <span>

// Patterns as glob(3) has them, in which `**` also stands for any number of folders.
namespace penstock {

Result<void> checkPattern(const std::string& pattern);

/// The names in a pattern that starts from `folder`, whose own match only themselves.
std::vector<Path> patternParts(const Path& folder, const std::string& pattern);
Path joinedParts(std::span<const Path> parts);

struct PatternRules {
    /// Names that match only where the pattern's own is such a one, as do those that start with a dot.
    std::function<bool(const Path&)> isHidden = [](const Path& /*name*/) { return false; };
    /// For each folder that `**` enters.
    std::function<Result<void>(const Path&)> checkFolder = [](const Path& /*folder*/) {
        return Result<void>();
    };
};

/// Each match, as its parts. A folder that cannot be listed is an error, which calls the pattern `shown`.
Result<std::set<std::vector<Path>>> expandPattern(std::vector<Path> parts, std::string_view shown,
                                                  const PatternRules& rules);

Failure linkLoop(std::string_view name);

} // namespace penstock
