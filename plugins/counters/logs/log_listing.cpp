#include "plugins/counters/logs/log_listing.h"

#include "core/io/path_pattern.h"
#include "core/model/text.h"

#include <fnmatch.h>

namespace penstock::counters {
namespace {

// `.1`, `.2.gz`, `-20240131`, `.2024-01-31_10`, `.gz`
bool isRotationSuffix(std::string_view suffix) {
    if (suffix.ends_with(".gz")) {
        suffix.remove_suffix(3);
    }
    return suffix.empty() || (suffix.size() > 1 && !isDigit(suffix[0]) && isDigit(suffix[1]) &&
                              suffix.find_first_not_of("0123456789._-") == std::string_view::npos);
}

Sighting::Name classify(const std::string& name, const std::string& pattern) {
    for (std::size_t end = name.size(); end > 0 && end != std::string::npos;
         end = name.find_last_of("._-", end - 1)) {
        if (isRotationSuffix(std::string_view(name).substr(end)) &&
            ::fnmatch(pattern.c_str(), name.substr(0, end).c_str(), 0) == 0) {
            return end == name.size() ? Sighting::Name::Matching : Sighting::Name::Rotated;
        }
    }
    return Sighting::Name::Other;
}

void addFiles(const Path& folder, int depth, Sightings& found) {
    for (const auto& entry : listFolder(folder).value_or({})) {
        std::error_code ignored;
        if (depth > 0 && entry.is_directory(ignored)) {
            addFiles(entry.path(), depth - 1, found);
        } else if (const auto status = FileStatus::of(entry.path())) {
            found.try_emplace(status->inode, entry.path(), *status);
        }
    }
}

} // namespace

Result<Sightings> listLogs(const CounterSettings& settings) {
    Sightings found;
    for (const std::string& pattern : settings.entry["logs"].texts()) {
        TRY(checkPattern(pattern));
        std::vector<Path> wanted = patternParts(settings.projectFolder, pattern);
        if (pattern.ends_with('/') || wanted.back() == "**" || isFolder(settings.projectFolder / pattern)) {
            wanted.emplace_back("*");
        }
        const std::string namePattern = wanted.back();
        wanted.back() += namePattern.ends_with('*') ? "" : "*";
        for (const auto& parts : TRY(expandPattern(wanted, pattern, {}))) {
            const Path path = joinedParts(parts);
            const Sighting::Name name = classify(parts.back(), namePattern);
            if (const auto status = name != Sighting::Name::Other ? FileStatus::of(path) : std::nullopt) {
                const auto [entry, isNew] = found.try_emplace(status->inode, path, *status, name);
                if (name < entry->second.name) {
                    entry->second = {path, *status, name};
                }
            }
        }
    }
    return found;
}

Sightings listFiles(const Path& folder) {
    Sightings found;
    addFiles(folder, 1, found);
    return found;
}

} // namespace penstock::counters
