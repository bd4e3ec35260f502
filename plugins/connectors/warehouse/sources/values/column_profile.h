#pragma once

#include "plugins/connectors/warehouse/sources/values/value_shape.h"

#include <map>

namespace penstock {

/// A value with its place, for a message.
struct ValueSample {
    std::string file;
    std::int64_t line = 0; ///< 0 for a value from a folder's name.
    std::string text;

    std::string place() const { return line > 0 ? file + ":" + std::to_string(line) : file; }
};

/// All that choosing a column's type needs to know about its values.
struct ColumnProfile {
    std::string name;
    bool isUnnamed = false; ///< The file gave it no name, so `name` is made up.
    ValueShape shape{};
    std::int64_t values = 0; ///< Those that are not NULL.
    std::int64_t texts = 0;  ///< Those that can only be text.
    /// The first value with each trait that a message may have to show.
    std::map<ValueShape::Trait, ValueSample> samples{};
    /// Whether any part stores it as a column of its own, and any in its map of rare values.
    bool isStoredAlone = false;
    bool isStoredInMap = false;

    void add(const ValueShape& value, std::string_view text, std::int64_t line) {
        if ((value.traits & ~shape.traits) != 0) [[unlikely]] {
            keepSamples(value.traits & ~shape.traits, text, line);
        }
        shape.add(value);
        ++values;
        texts += value.has(ValueShape::Text) ? 1 : 0;
    }

    /// Adds the profile of later rows.
    void append(const ColumnProfile& later);
    /// Gives a file to the samples that have none.
    void placeSamplesIn(const std::string& file);

private:
    void keepSamples(std::uint32_t traits, std::string_view text, std::int64_t line);
};

} // namespace penstock
