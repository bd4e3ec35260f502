#pragma once

#include "core/io/file.h"

#include <functional>
#include <map>

namespace penstock {

/// Returns once `condition` holds. Throws, naming `what`, if it has not after a minute.
void waitUntil(std::string_view what, const std::function<bool()>& condition);

/// Whether a process of this id exists and is no zombie.
bool isAlive(pid_t pid);

struct Output {
    int status = 0; ///< 128 plus the signal, if one killed it.
    std::string out;
    std::string err;
    std::int64_t peakKiB = 0; ///< Of the largest process in its tree.
};
std::ostream& operator<<(std::ostream& stream, const Output& output);

struct ProcessOptions {
    std::map<std::string, std::string> environment{}; ///< On top of this process's.
    std::optional<std::int64_t> largestFile{};        ///< Writes past this size fail, as on a full disk.
    int errorDescriptor = -1;                         ///< Takes the place of standard error.
    bool outlivesUs = false;
};

/// A child process whose output is kept. It is killed with the object, or when this process dies.
class Process {
public:
    explicit Process(std::vector<std::string> arguments, const ProcessOptions& options = {});
    Process(Process&&) = delete;
    ~Process();

    pid_t id() const { return m_id; }
    void signal(int number) const;
    std::string outSoFar() const;
    std::string errSoFar() const;
    Output wait();

private:
    Descriptor m_out;
    Descriptor m_err;
    pid_t m_id = 0;
    bool m_isOurs;
};

inline Output runProgram(std::vector<std::string> arguments, const ProcessOptions& options = {}) {
    return Process(std::move(arguments), options).wait();
}

} // namespace penstock
