#pragma once

#include "plugins/connectors/database/driver.h"

namespace penstock {

/// Writes rows in COPY's binary format, less its header, which spares the server the parsing of text. Null
/// unless every value can go as it is to its column in `targets`.
std::unique_ptr<RowWriter> binaryRows(std::span<const Column> sources, std::span<const ServerColumn> targets);

} // namespace penstock
