#pragma once

#include "core/model/json.h"

namespace penstock {

// The rules of a task, as the control API gives it, for people. Each is empty if there is nothing to show.

std::string ruleTable(const Json& task);
/// For each broken rule, its sample and the SQL that finds the rest.
std::string badRowsText(const Json& task);

} // namespace penstock
