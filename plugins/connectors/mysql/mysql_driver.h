#pragma once

#include "plugins/connectors/database/driver.h"

namespace penstock {

/// Tells apart `a`, `A` and `a `. MariaDB runs only the first comment, and MySQL only the second.
constexpr std::string_view exactCollation = "/*M! utf8mb4_nopad_bin */ /*!80017 utf8mb4_0900_bin */";

/// The `sql_mode` of a load, in which an id of 0 stays 0.
constexpr std::string_view loadingMode = "STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION,NO_AUTO_VALUE_ON_ZERO";

const Dialect& mysqlDialect();
const Tables& mysqlTables();
const Driver& mysqlDriver();

} // namespace penstock
