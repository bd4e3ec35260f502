#include "tests/support/test_daemon.h"

#include "tests/support/results.h"

#include <algorithm>

namespace penstock {

TestDaemon::TestDaemon(const TestProject& project, const ProcessOptions& options)
    : m_process(project.command({"daemon"}), options) {
    waitUntil("the daemon is scheduling", [&] {
        if (!isAlive(m_process.id())) {
            throw std::runtime_error("the daemon ended: " + m_process.errSoFar());
        }
        return m_process.errSoFar().contains("the control API is at");
    });
    m_url = project.read(".penstock/endpoint");
    m_token = project.read(".penstock/token");
}

Arguments TestDaemon::curlCommand(const std::string& path, const Arguments& arguments) const {
    Arguments command{"curl", "--silent", "--globoff", "--no-buffer", "--noproxy", "*", m_url + path};
    if (std::ranges::none_of(
            arguments, [](const std::string& argument) { return argument.starts_with("Authorization"); })) {
        command.insert(command.end(), {"-H", "Authorization: Bearer " + m_token});
    }
    command.insert(command.end(), arguments.begin(), arguments.end());
    return command;
}

std::string TestDaemon::curl(const std::string& path, const Arguments& arguments) const {
    Arguments command = curlCommand(path, arguments);
    command.insert(command.end(), {"--write-out", "%{stderr}%{http_code}"});
    const Output output = runProgram(command);
    return output.err + " " + output.out;
}

Json TestDaemon::get(const std::string& path) const {
    const std::string answer = curl("/api/v1" + path);
    if (!answer.starts_with("200 ")) {
        throw std::runtime_error(path + " gave " + answer);
    }
    return must(parseJson(answer.substr(4)));
}

Json TestDaemon::awaitRun(int run) const {
    Json json;
    waitUntil(fmt::format("run {} has ended", run), [&] {
        json = get(fmt::format("/runs/{}", run));
        return json.as_object().contains("ended");
    });
    return json;
}

} // namespace penstock
