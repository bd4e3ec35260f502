#pragma once

#include "plugins/connectors/warehouse/sources/source_files.h"

#include <memory>
#include <span>

namespace penstock {

/// A stream of bytes.
class ByteInput {
public:
    virtual ~ByteInput() = default;

    /// A file's bytes, unpacked if its name ends in a codec's. `file` must outlive the stream.
    static Result<std::unique_ptr<ByteInput>> open(const SourceFile& file);

    /// Fills some of `buffer` and says how much: 0 only at the end. A stream that was cut short fails
    /// instead.
    virtual Result<std::size_t> read(std::span<char> buffer) = 0;
};

} // namespace penstock
