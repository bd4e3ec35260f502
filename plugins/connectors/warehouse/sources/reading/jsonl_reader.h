#pragma once

#include "plugins/connectors/warehouse/sources/reading/text_block.h"
#include "plugins/connectors/warehouse/sources/reading/text_input.h"

namespace penstock {

/// A reader of one JSON object a line, whose keys are the columns. `settings` must outlive it.
Result<std::unique_ptr<TextReader>> openJsonl(TextInput input, const SourceSettings& settings);

} // namespace penstock
