#pragma once

#include "core/io/file.h"
#include "core/model/setting.h"
#include "core/project/reading/problems.h"

namespace penstock {

/// The largest project file that is read, YAML or SQL.
constexpr std::size_t largestProjectFile = 8 << 20;

/// One YAML document, with aliases and `<<` merges expanded. Nothing, and a problem, if it cannot be parsed
/// or is past the limits on size and nesting.
std::optional<Setting> parseYaml(const std::string& text, Problems& problems);
std::optional<Setting> readYamlFile(const Path& path, Problems& problems);

/// With LF in place of each CRLF and lone CR.
std::string withPlainLineBreaks(std::string_view text);

/// Fails for text that is not UTF-8, or holds a NUL byte, which no command or query could carry.
Result<void> requirePlainText(std::string_view text);

} // namespace penstock
