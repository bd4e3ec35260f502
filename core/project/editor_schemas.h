#pragma once

#include "core/model/extensions.h"
#include "core/model/json.h"

namespace penstock {

/// Standard JSON Schemas (draft 7) of a project's files, by the names of `resources/schemas`. They are made
/// from what validation uses, and pass whatever it passes. They know keys, shapes, choices and ranges, but
/// not the `format`s, nor how one setting bears on another.
std::map<std::string, JsonObject> editorSchemas(const Extensions& extensions);

} // namespace penstock
