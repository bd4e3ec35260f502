#pragma once

#include "core/model/extensions.h"
#include "core/project/project_settings.h"
#include "core/project/secret.h"
#include "core/project/template.h"

namespace penstock {

/// The `format`s that schemas can ask for, those of plugins included. docs/plugins.md lists them.
struct Formats {
    const ProjectSettings& project;
    const Extensions& extensions;
    /// Stand-ins for what templates may name.
    TemplateValues values;
    /// Gains every secret that is checked.
    std::set<Secret>& secrets;
    /// False if `penstock.yaml` could not be parsed, so that each reference to it is not one more mistake.
    bool checksReferences = true;

    Result<void> operator()(std::string_view format, const Setting& value) const;
};

} // namespace penstock
