#include "app/command_line/command_line.h"
#include "app/output/console.h"

#include <csignal>
#include <tuple>

namespace penstock {
namespace {

constexpr int failedStatus = 1;
constexpr int mistakeStatus = 2;
constexpr int unreachableStatus = 3;

int report(const Error& error) {
    if (!error.message.empty()) {
        printNote(printableLines(error.message) + "\n");
    }
    if (error.kind == Error::Kind::Invalid || error.kind == Error::Kind::NotFound) {
        return mistakeStatus;
    }
    return error.kind == Error::Kind::Unreachable ? unreachableStatus : failedStatus;
}

} // namespace
} // namespace penstock

int main(int argc, char** argv) try {
    // A write past a limit on file size should fail, as on a full disk. A parent may have left children
    // unwaitable.
    std::ignore = std::signal(SIGXFSZ, SIG_IGN);
    std::ignore = std::signal(SIGCHLD, SIG_DFL);
    const auto result = penstock::runCommandLine(argc, argv);
    return result ? 0 : penstock::report(result.error());
} catch (const std::exception& exception) {
    return penstock::report({.message = exception.what()});
}
