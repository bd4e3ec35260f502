#pragma once

#include "core/io/file.h"
#include "core/model/setting.h"

#include <set>

namespace penstock {

/// Where a secret is kept. Only this reference is ever stored or passed on; the value is read when it is
/// used.
struct Secret {
    enum class Place { Environment, File };

    Place place = Place::Environment;
    std::string name; ///< A variable's name or a file's path.

    /// From `{env: NAME}` or `{file: PATH}`. An error never repeats the setting, which may be the secret
    /// itself.
    static Result<Secret> from(const Setting& setting);

    /// A set of them as a list of settings, and back.
    static Setting toSetting(const std::set<Secret>& secrets);
    static Result<std::set<Secret>> allFrom(const Setting& list);

    /// A file's last line break, and the byte order mark that some editors add, are not part of the value.
    Result<std::string> read(const Path& projectFolder) const;
    auto operator<=>(const Secret&) const = default;
};

} // namespace penstock
