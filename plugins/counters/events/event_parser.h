#pragma once

#include "plugins/counters/counter_settings.h"
#include "plugins/counters/model/amount.h"

namespace penstock::counters {

/// One line's event. Its texts last until the next line is parsed.
struct Event {
    Instant time;
    std::string_view key;
    std::string_view metric;
    std::string_view user; ///< Empty if it has none.
    /// In the order of the settings. A missing dimension is empty.
    std::vector<std::string_view> dimensions;
    std::vector<std::optional<Amount>> amounts;
};

/// Turns lines of JSON or of delimited text into events. Every error is `Invalid`, and quotes no value.
class EventParser {
public:
    /// `settings` must outlive it.
    explicit EventParser(const CounterSettings& settings);
    EventParser(EventParser&&) = delete;
    ~EventParser();

    /// Takes the format of the next lines from the settings and the start of their file; without one, JSON.
    void beginFile(std::optional<std::string_view> beginning);
    /// `line` has no line break, and is followed by `chunkPadding` bytes that may be read. Null for a blank
    /// line or a header. A time past `horizon` is absurd.
    Result<const Event*> parse(std::string_view line, Instant horizon);
    /// All the fields of the line that was last parsed, as a JSON object.
    std::string_view json();

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace penstock::counters
