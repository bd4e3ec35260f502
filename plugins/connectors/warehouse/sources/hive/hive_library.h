#pragma once

#include "plugins/connectors/hive_files/hive_files.h"

namespace penstock {

/// Loads the library on the first call. It stays loaded.
Result<const HiveFiles*> hiveLibrary();

} // namespace penstock
