#pragma once

#include <string>

namespace penstock {

std::string hostName();

} // namespace penstock
