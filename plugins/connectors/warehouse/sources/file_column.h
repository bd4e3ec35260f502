#pragma once

#include <string>
#include <string_view>

namespace penstock {

/// The column that names each row's file. A view cannot hide a column from `*`, so a source has it only in
/// SQL that names it, or by its settings.
constexpr std::string_view fileColumnName = "_file";

bool namesFileColumn(std::string_view sql);
/// `sql`, with `_file` left out of each `*` whose select list also has it as an item, so that it comes once.
std::string withFileColumnOnce(std::string_view sql);

} // namespace penstock
