#include "scheduler/shim/process_tree.h"

#include <array>
#include <csignal>
#include <dirent.h>
#include <fcntl.h>
#include <map>
#include <memory>
#include <unistd.h>
#include <vector>

namespace penstock::shim {
namespace {

// Of /proc/PID/stat, numbered as in proc(5).
constexpr int stateField = 3;
constexpr int parentField = 4;
constexpr int sessionField = 6;
constexpr int startTimeField = 22;

std::string readProcFile(const std::string& name) {
    const int fd = ::open(("/proc/" + name).c_str(), O_RDONLY | O_CLOEXEC);
    std::string text = readToEnd(fd);
    ::close(fd);
    return text;
}

// Empty if the process is gone.
std::string statField(const std::string& pid, int number) {
    const std::string stat = readProcFile(pid + "/stat");
    auto at = stat.rfind(')'); // The second field is the command's name, which may hold anything.
    for (int field = 2; field < number && at != std::string::npos; ++field) {
        at = stat.find(' ', at + 1);
    }
    return at == std::string::npos ? "" : stat.substr(at + 1, stat.find(' ', at + 1) - at - 1);
}

std::multimap<std::string, std::string> processesBy(int field) {
    std::multimap<std::string, std::string> found;
    const std::unique_ptr<DIR, int (*)(DIR*)> processes(::opendir("/proc"), ::closedir);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is not shared
    while (const dirent* entry = processes ? ::readdir(processes.get()) : nullptr) {
        if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9') {
            found.emplace(statField(entry->d_name, field), entry->d_name);
        }
    }
    return found;
}

} // namespace

std::string readToEnd(int fd) {
    std::string text;
    std::array<char, 4096> block{};
    for (ssize_t count = 0; (count = ::read(fd, block.data(), block.size())) > 0;) {
        text.append(block.data(), count);
    }
    return text;
}

bool writeText(int fd, std::string_view text) {
    for (ssize_t count = 0; !text.empty(); text.remove_prefix(count)) {
        count = ::write(fd, text.data(), text.size());
        if (count < 0) {
            return false;
        }
    }
    return true;
}

std::string bootId() {
    const std::string line = readProcFile("sys/kernel/random/boot_id");
    return line.substr(0, line.find('\n'));
}

std::string identityOf(pid_t pid) {
    return std::to_string(pid) + " " + statField(std::to_string(pid), startTimeField) + " " + bootId();
}

void signalDescendants(int signal) {
    auto childrenOf = processesBy(parentField);
    // Parents go first, so that a shell does not move on to its next command when its child dies.
    std::vector<std::string> tree{std::to_string(::getpid())};
    for (std::size_t next = 0; next < tree.size(); ++next) {
        while (auto child = childrenOf.extract(tree[next])) {
            ::kill(std::stoi(child.mapped()), signal);
            tree.push_back(std::move(child.mapped()));
        }
    }
}

bool killStrays(pid_t session, std::string_view variable) {
    bool hasKilled = false;
    for (const auto& [itsSession, pid] : processesBy(sessionField)) {
        const bool isStray = (session != 0 && itsSession == std::to_string(session)) ||
                             readProcFile(pid + "/environ").contains(variable);
        if (isStray && statField(pid, stateField) != "Z" && std::stoi(pid) != ::getpid()) {
            hasKilled |= ::kill(std::stoi(pid), SIGKILL) == 0;
        }
    }
    return hasKilled;
}

} // namespace penstock::shim
