#pragma once

#include "plugins/connectors/warehouse/sources/reading/byte_input.h"

namespace penstock {

/// The bytes that `packed` holds under `codec`. Damage and a missing end are errors that give `name`, which
/// must outlive the stream.
Result<std::unique_ptr<ByteInput>> unpacked(std::unique_ptr<ByteInput> packed, Codec codec,
                                            std::string_view name);

} // namespace penstock
