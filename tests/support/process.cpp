#include "tests/support/process.h"

#include "tests/support/results.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <ostream>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace penstock {
namespace {

std::string contentsOf(const Descriptor& file) {
    return must(readFile(fmt::format("/proc/self/fd/{}", file.get())));
}

// This file is a part of the SDK, which has nothing of the scheduler.
std::vector<char*> pointersTo(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

} // namespace

void waitUntil(std::string_view what, const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) {
            throw std::runtime_error(fmt::format("gave up waiting until {}", what));
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
}

bool isAlive(pid_t pid) {
    const auto stat = readFile(fmt::format("/proc/{}/stat", pid));
    return stat && stat->find(") Z ") == std::string::npos;
}

std::ostream& operator<<(std::ostream& stream, const Output& output) {
    return stream << "status " << output.status << "\nout: " << output.out << "\nerr: " << output.err;
}

Process::Process(std::vector<std::string> arguments, const ProcessOptions& options)
    : m_out(::memfd_create("out", MFD_CLOEXEC)),
      m_err(::memfd_create("err", MFD_CLOEXEC)),
      m_isOurs(!options.outlivesUs) {
    std::vector<std::string> variables;
    variables.reserve(options.environment.size());
    for (const auto& [name, value] : options.environment) {
        variables.push_back(fmt::format("{}={}", name, value));
    }
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (!options.environment.contains(std::string(*entry, std::strcspn(*entry, "=")))) {
            variables.emplace_back(*entry);
        }
    }
    const auto argv = pointersTo(arguments);
    const auto envp = pointersTo(variables);
    m_id = ::fork();
    if (m_id < 0) {
        throw std::system_error(errno, std::generic_category(), "fork");
    }
    if (m_id == 0) {
        ::setsid();
        ::prctl(PR_SET_PDEATHSIG, options.outlivesUs ? 0 : SIGKILL);
        ::dup2(m_out.get(), STDOUT_FILENO);
        ::dup2(options.errorDescriptor >= 0 ? options.errorDescriptor : m_err.get(), STDERR_FILENO);
        if (options.largestFile) {
            const rlimit limit{static_cast<rlim_t>(*options.largestFile), RLIM_INFINITY};
            ::setrlimit(RLIMIT_FSIZE, &limit);
        }
        ::execvpe(argv[0], argv.data(), envp.data());
        ::_exit(127);
    }
}

Process::~Process() {
    if (m_isOurs) {
        signal(SIGKILL);
        ::waitpid(m_id, nullptr, 0);
    }
}

void Process::signal(int number) const {
    ::kill(m_id, number);
}

std::string Process::outSoFar() const {
    return contentsOf(m_out);
}

std::string Process::errSoFar() const {
    return contentsOf(m_err);
}

Output Process::wait() {
    int status = 0;
    rusage usage{};
    ::wait4(m_id, &status, 0, &usage);
    m_isOurs = false;
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), outSoFar(), errSoFar(),
            usage.ru_maxrss};
}

} // namespace penstock
