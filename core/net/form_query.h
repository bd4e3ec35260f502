#pragma once

#include "core/net/http.h"

namespace penstock {

/// Reads the query again as forms and most HTTP libraries write one, with `+` for a space.
void readQueryAsForm(HttpRequest& request);

} // namespace penstock
