#pragma once

#include "core/data/text_buffer.h"
#include "core/model/time.h"

#include <optional>
#include <span>

namespace penstock::counters {

/// A JSON object, built as text so that sums keep every digit.
class ObjectText {
public:
    /// `json` is a value's text.
    ObjectText& put(std::string_view name, std::string_view json) {
        m_text.append(m_text.size() == 0 ? '{' : ',');
        m_text.appendJsonString(name);
        m_text.append(':');
        m_text.append(json);
        return *this;
    }

    std::string text() const { return m_text.size() == 0 ? "{}" : std::string(m_text.view()) + "}"; }

private:
    TextBuffer m_text;
};

inline std::string stringText(std::string_view text) {
    TextBuffer json;
    json.appendJsonString(text);
    return std::string(json.view());
}

inline std::string instantText(std::optional<Instant> instant, const TimeZone& zone) {
    return instant ? stringText(formatInstant(*instant, zone)) : "null";
}

} // namespace penstock::counters
