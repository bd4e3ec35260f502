#pragma once

#include "core/data/batch.h"
#include "core/model/time.h"

namespace penstock {

/// The rows of a statement as a server's text protocol gives them.
class TextResult {
public:
    struct Field {
        std::string name;
        std::string format; ///< The `Column::format` that its values are to have.
    };
    using Values = std::vector<std::optional<std::string_view>>;

    virtual ~TextResult() = default;

    /// Sets one value for each field, valid until the next call. Binary ones are raw. False at the end.
    virtual Result<bool> nextRow(Values& values) = 0;
    /// Asks the server to send no more.
    virtual void abandon() = 0;
};

/// Reads it as typed batches. A value that its type cannot hold is an error. Instants without an offset are
/// in `zone`.
Result<std::unique_ptr<BatchReader>> readAsBatches(std::unique_ptr<TextResult> result,
                                                   const std::vector<TextResult::Field>& fields,
                                                   const TimeZone& zone);

} // namespace penstock
