#pragma once

#include <map>
#include <string>

// The files of this folder, which are compiled into the program.
namespace penstock {

/// The contents of a file, such as `schemas/project.schema.json`.
std::string resource(std::string_view path);
/// The contents of every file below a folder, by its path from there.
std::map<std::string, std::string> resourcesUnder(std::string_view folder);

} // namespace penstock
