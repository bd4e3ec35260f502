#pragma once

#include "plugins/connectors/warehouse/sources/reading/text_block.h"
#include "plugins/connectors/warehouse/sources/reading/text_input.h"

namespace penstock {

/// Reads a CSV file as far as its header. `file` and `settings` must outlive the reader.
Result<std::unique_ptr<TextReader>> openCsv(TextInput input, const SourceFile& file,
                                            const SourceSettings& settings);

} // namespace penstock
