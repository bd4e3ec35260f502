#pragma once

#include "core/model/setting.h"
#include "plugins/api/sql_engine.h"

namespace penstock {

/// Each way in which the columns differ from what a `schema` rule's settings ask for, in words.
std::vector<std::string> schemaDifferences(const Setting& rule, std::span<const TypedColumn> columns);

} // namespace penstock
