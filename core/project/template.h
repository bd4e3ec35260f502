#pragma once

#include "core/data/dialect.h"
#include "core/model/run.h"
#include "core/model/setting.h"

#include <functional>

// Templates: `{{ date - 1d | %Y%m%d }}`, `{{ slot }}`, `{{ params.region | ident }}`, and `{{ "text" }}`.
// Text is read once from left to right, so nothing in a value is ever expanded.
namespace penstock {

struct TemplateValues {
    Date date{};
    Instant slot{};
    TimeZone zone{};
    Params named{}; ///< By full name, such as `params.region`.
    /// For checking text that belongs to no one pipeline: any parameter is taken to exist.
    bool assumeParams = false;

    /// For checking text before any run: says whether `TASK.KEY` could be an output.
    std::function<Result<void>(std::string_view)> checkOutput{};

    static TemplateValues of(const RunContext& run);
    /// With more values, each under its name after `prefix`.
    TemplateValues with(std::string_view prefix, const Params& values) &&;
};

/// The first template in `text`, with its braces.
std::optional<std::string_view> firstTemplate(std::string_view text);

using Escape = std::function<std::string(std::string_view)>;
/// As a part of a glob(3) pattern that matches only itself.
std::string escapeForGlob(std::string_view text);

/// `escape`, if given, is applied to each value and not to the text around it.
Result<std::string> renderText(std::string_view text, const TemplateValues& values,
                               const Escape& escape = {});

/// Each value becomes data: a literal, a part of the quoted literal or name that it stands in, or with `|
/// ident` a quoted name. Comments are left as they are. Fails for a place where a value could not be kept as
/// data.
Result<std::string> renderSql(std::string_view sql, const TemplateValues& values, const Dialect& dialect);

/// A scalar with its type: a date or instant if it is one bare template, an integer if typed as one, else a
/// string.
Result<SqlValue> renderValue(const Setting& scalar, const TemplateValues& values);

} // namespace penstock
