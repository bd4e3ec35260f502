#include "core/io/path_pattern.h"

#include "core/model/text.h"

#include <algorithm>
#include <glob.h>

namespace penstock {
namespace {

namespace fs = std::filesystem;

std::string escapeGlob(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        escaped.append(c == '*' || c == '?' || c == '[' || c == '\\' ? "\\" : "").push_back(c);
    }
    return escaped;
}

std::vector<Path> partsOf(const Path& path) {
    std::vector<Path> parts(path.begin(), path.end());
    std::erase(parts, Path());
    return parts;
}

Result<std::vector<Path>> globMatches(const Path& pattern, std::string_view shown) {
    glob_t found{};
    const std::unique_ptr<glob_t, decltype(&::globfree)> owner(&found, ::globfree);
    // A folder that cannot be listed would otherwise drop out in silence.
    const auto isFatal = [](const char*, int error) { return error == ENOENT || error == ENOTDIR ? 0 : 1; };
    const int status = ::glob(pattern.c_str(), GLOB_NOSORT, isFatal, &found); // NOLINT(concurrency-mt-unsafe)
    if (status != 0 && status != GLOB_NOMATCH) {
        return fileFailure("list the folders of", shown);
    }
    return std::vector<Path>(found.gl_pathv, found.gl_pathv + found.gl_pathc);
}

Result<void> requirePlainFolder(const Path& folder, const PatternRules& rules) {
    std::error_code ignored;
    const Path self = joinedParts(partsOf(folder));
    for (Path above = self.parent_path(); fs::is_symlink(self, ignored) && above.has_relative_path();
         above = above.parent_path()) {
        if (fs::equivalent(self, above, ignored)) {
            return linkLoop(printable(self.native()));
        }
    }
    return rules.checkFolder(self);
}

// Gathers each match, as its parts, with no hidden name that the pattern does not spell out. glob(3) has no
// `**`, so that is tried as no folder, then `*`, then `*/*`, for as long as there are folders so deep.
Result<void> expand(std::vector<Path> wanted, std::string_view shown, const PatternRules& rules,
                    std::set<std::vector<Path>>& matches) {
    const auto visibleMatches = [&](std::span<const Path> parts,
                                    std::string_view tail) -> Result<std::vector<Path>> {
        std::vector<Path> found = TRY(globMatches(joinedParts(parts).concat(tail), shown));
        std::erase_if(found, [&](const Path& match) {
            return !std::ranges::equal(partsOf(match), parts, [&](const Path& name, const Path& pattern) {
                return !rules.isHidden(name) || rules.isHidden(pattern);
            });
        });
        return found;
    };
    std::size_t place = std::ranges::find(wanted, "**") - wanted.begin();
    if (place == wanted.size()) {
        std::ranges::transform(TRY(visibleMatches(wanted, "")), std::inserter(matches, matches.end()),
                               partsOf);
        return {};
    }
    wanted.erase(wanted.begin() + place);
    for (;; wanted.insert(wanted.begin() + place++, "*")) {
        const std::vector<Path> folders = TRY(visibleMatches(std::span(wanted).first(place), "/"));
        if (std::ranges::none_of(folders, [](const Path& folder) { return isFolder(folder); })) {
            return {};
        }
        for (const Path& folder : folders) {
            TRY(requirePlainFolder(folder, rules));
        }
        TRY(expand(wanted, shown, rules, matches));
    }
}

} // namespace

Result<void> checkPattern(const std::string& pattern) {
    for (const std::string_view part : split(pattern, '/')) {
        if (part != "**" && replaceAll(part, "\\*", "_").contains("**")) {
            return invalid(
                "`**` must stand alone between slashes, as in data/**/*.csv, and in {} it does not",
                printable(pattern));
        }
    }
    return {};
}

std::vector<Path> patternParts(const Path& folder, const std::string& pattern) {
    return partsOf(Path(escapeGlob(folder.native())) / pattern);
}

Path joinedParts(std::span<const Path> parts) {
    Path path;
    for (const Path& part : parts) {
        path /= part;
    }
    return path;
}

Result<std::set<std::vector<Path>>> expandPattern(std::vector<Path> parts, std::string_view shown,
                                                  const PatternRules& rules) {
    std::set<std::vector<Path>> matches;
    TRY(expand(std::move(parts), shown, rules, matches));
    return matches;
}

Failure linkLoop(std::string_view name) {
    return fail("{} is a link to a folder that holds it", name);
}

} // namespace penstock
