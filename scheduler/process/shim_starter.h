#pragma once

#include "core/io/file.h"
#include "scheduler/shim/protocol.h"

namespace penstock {

/// Starts shims, as children of this process, through one `penstock-shim` that copies itself. That saves each
/// attempt the loading of a program, and this process the copying of its own memory. For the main thread
/// only.
class ShimStarter {
public:
    ShimStarter(Path program, Path folder) : m_program(std::move(program)), m_folder(std::move(folder)) {}
    ShimStarter(ShimStarter&&) = delete;
    ~ShimStarter() { rest(); }

    Result<pid_t> start(const shim::Order& order);
    /// Ends the process that does the copying, until it is next needed.
    void rest();

private:
    Result<void> wake();

    Path m_program;
    Path m_folder;
    pid_t m_starter = 0;
    Descriptor m_socket;
};

} // namespace penstock
