#pragma once

#include "plugins/connectors/database/driver.h"

namespace penstock {

const Dialect& postgresDialect();
const Tables& postgresTables();
const Driver& postgresDriver();

} // namespace penstock
