#pragma once

#include <simdjson.h>

#include <string_view>

// simdjson checks only what it is asked to convert, and would convert numbers to 64 bits. These check
// everything and convert no number.
namespace penstock {

constexpr int deepestJson = 500;

/// Checks a value and all that it holds, and moves past it.
simdjson::error_code checkJsonValue(simdjson::ondemand::value value, int depth = 0);
/// The text of a value that is neither an object nor an array. A string keeps its quotes.
std::string_view jsonToken(simdjson::ondemand::value& value);
/// Whether nothing is left of a document.
bool isAtEnd(simdjson::ondemand::document& document);

/// Whether `text` is one JSON value.
bool isJson(std::string_view text);

} // namespace penstock
