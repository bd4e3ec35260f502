#pragma once

#include "core/io/file.h"

namespace penstock {

/// A port on 127.0.0.1 that is ours for as long as the object lives. Connections to it are refused, unless a
/// server listens on it with SO_REUSEADDR, as servers do.
class LoopbackPort {
public:
    LoopbackPort();

    std::string number() const { return std::to_string(m_number); }
    std::string address() const { return "127.0.0.1:" + number(); }

private:
    Descriptor m_socket;
    int m_number = 0;
};

} // namespace penstock
