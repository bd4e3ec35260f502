#pragma once

#include "tests/support/test_project.h"

namespace penstock {

/// `penstock daemon` on a project, whose settings must listen on a port of the test's own or on port 0.
class TestDaemon {
public:
    /// Returns once it is scheduling.
    explicit TestDaemon(const TestProject& project, const ProcessOptions& options = {});

    Process& process() { return m_process; }
    const std::string& url() const { return m_url; }
    const std::string& ownerToken() const { return m_token; }

    /// curl with the owner's token, unless `arguments` give an `Authorization` header of their own.
    Arguments curlCommand(const std::string& path, const Arguments& arguments = {}) const;
    /// The status, a space and the body.
    std::string curl(const std::string& path, const Arguments& arguments = {}) const;
    Json get(const std::string& path) const;
    /// Waits until the run has ended, and gives it.
    Json awaitRun(int run) const;

private:
    Process m_process;
    std::string m_url;
    std::string m_token;
};

} // namespace penstock
