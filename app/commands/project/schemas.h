#pragma once

#include "core/io/file.h"

#include <map>

namespace penstock {

/// The schemas for editors, with what the installed plugins and those in `pluginFolders` add. They are by
/// their paths from the project's folder.
std::map<std::string, std::string> schemaFiles(const std::vector<Path>& pluginFolders);

/// The first line of a project's file, by which an editor finds its schema. Empty if it has none.
std::string schemaComment(std::string_view file);

} // namespace penstock
