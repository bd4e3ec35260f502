#pragma once

#include "core/model/result.h"

namespace penstock {

/// Results go to standard output. A write that fails, as on a full disk, is an error.
Result<void> printResult(std::string_view text);
/// Progress and errors go to standard error.
void printNote(std::string_view text);
/// Whether standard error is a terminal on which lines can be redrawn.
bool canRedraw();

/// Text of several lines with its other control characters as escapes, and lines after the first indented.
std::string printableLines(std::string_view text, std::string_view indent = {});

} // namespace penstock
