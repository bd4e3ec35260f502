#pragma once

#include "plugins/connectors/warehouse/sources/reading/text_block.h"
#include "plugins/connectors/warehouse/sources/reading/text_input.h"

namespace penstock {

/// Reads Hive's text format, whose columns are the declared ones. Nested and binary values come as the JSON
/// of `HiveFields`. `file` and `settings` must outlive the reader.
Result<std::unique_ptr<TextReader>> openHiveText(TextInput input, const SourceFile& file,
                                                 const SourceSettings& settings);

} // namespace penstock
