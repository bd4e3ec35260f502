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

std::string readProcFile(const std::string& name) {
    const int fd = ::open(("/proc/" + name).c_str(), O_RDONLY | O_CLOEXEC);
    std::string text = readToEnd(fd);
    ::close(fd);
    return text;
}

// A field of /proc/PID/stat, numbered as in proc(5). Empty if the process is gone.
std::string statField(const std::string& pid, int number) {
    const std::string stat = readProcFile(pid + "/stat");
    auto at = stat.rfind(')'); // The second field is the command's name, which may hold anything.
    for (int field = 2; field < number && at != std::string::npos; ++field) {
        at = stat.find(' ', at + 1);
    }
    return at == std::string::npos ? "" : stat.substr(at + 1, stat.find(' ', at + 1) - at - 1);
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

void signalDescendants(int signal) {
    constexpr int parentField = 4;
    std::multimap<std::string, std::string> childrenOf;
    const std::unique_ptr<DIR, int (*)(DIR*)> processes(::opendir("/proc"), ::closedir);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the shim has one thread
    while (const dirent* entry = processes ? ::readdir(processes.get()) : nullptr) {
        if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9') {
            childrenOf.emplace(statField(entry->d_name, parentField), entry->d_name);
        }
    }
    // Parents go first, so that a shell does not move on to its next command when its child dies.
    std::vector<std::string> tree{std::to_string(::getpid())};
    for (std::size_t next = 0; next < tree.size(); ++next) {
        while (auto child = childrenOf.extract(tree[next])) {
            ::kill(std::stoi(child.mapped()), signal);
            tree.push_back(std::move(child.mapped()));
        }
    }
}

std::string ownIdentity() {
    constexpr int startTimeField = 22;
    const std::string boot = readProcFile("sys/kernel/random/boot_id");
    return std::to_string(::getpid()) + " " + statField("self", startTimeField) + " " +
           boot.substr(0, boot.find('\n'));
}

} // namespace penstock::shim
