#pragma once

#include "core/model/result.h"
#include "plugins/counters/events/fields.h"

#include <simdjson.h>

namespace penstock::counters {

/// Picks fields out of lines of JSON, and checks all the rest. A name like `user.id` also finds a field
/// within an object.
class JsonFields {
public:
    /// `line` is followed by simdjson's padding.
    Result<void> read(std::string_view line, Fields& fields);

private:
    simdjson::error_code readObject(simdjson::ondemand::object object, std::string_view prefix,
                                    Fields& fields);
    simdjson::error_code readNested(simdjson::ondemand::value value, std::string name, Fields& fields);

    simdjson::ondemand::parser m_parser;
    std::string m_misfit; ///< A wanted field that holds an object or an array.
};

} // namespace penstock::counters
