#pragma once

#include "core/model/alert.h"

namespace penstock {

/// What an operator watches, from a server's answer to INFO.
Figures figuresOfInfo(std::string_view info);

} // namespace penstock
