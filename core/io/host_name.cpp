#include "core/io/host_name.h"

#include <array>
#include <unistd.h>

namespace penstock {

std::string hostName() {
    std::array<char, 256> name{};
    ::gethostname(name.data(), name.size() - 1);
    return name.data();
}

} // namespace penstock
