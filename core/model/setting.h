#pragma once

#include "core/model/time.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace penstock {

/// A node of a settings file. A scalar keeps its text as typed (`007` stays `007`), and a map keeps its
/// order.
///
/// The typed readers are for settings that passed their schema: they give nothing for an absent value, and
/// never fail.
struct Setting {
    enum class Kind { Null, Scalar, List, Map };

    Kind kind = Kind::Null;
    std::string key{};  ///< Its name in the map that holds it.
    std::string text{}; ///< A scalar's value.
    bool quoted = false;
    int line = 0; ///< From 1; 0 if it came from no file.
    std::vector<Setting> children{};

    static Setting scalar(std::string value) {
        return {.kind = Kind::Scalar, .text = std::move(value), .quoted = true};
    }

    explicit operator bool() const { return kind != Kind::Null; }
    bool isScalar() const { return kind == Kind::Scalar; }
    bool isList() const { return kind == Kind::List; }
    bool isMap() const { return kind == Kind::Map; }
    /// Typed as a whole number, without quotes or padding.
    bool isBareInteger() const;

    /// The map's entry, or null if there is none. Time grows with the size of the map.
    const Setting* find(std::string_view name) const;
    /// The map's entry, or a Null setting.
    const Setting& operator[](std::string_view name) const;
    /// Adds or replaces an entry. A Null setting becomes a map.
    void set(std::string_view name, Setting value);
    std::vector<std::string> keys() const;

    std::string textOr(std::string_view fallback) const { return isScalar() ? text : std::string(fallback); }
    /// A list's items; a lone scalar counts as a list of one.
    std::vector<std::string> texts() const;
    std::optional<std::int64_t> integer() const;
    std::optional<bool> boolean() const;
    std::optional<Duration> duration() const;
};

} // namespace penstock
