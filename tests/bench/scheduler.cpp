#include "core/model/text.h"
#include "core/net/http_client.h"
#include "tests/bench/large_project.h"
#include "tests/bench/measure.h"
#include "tests/support/results.h"
#include "tests/support/test_daemon.h"

#include <fcntl.h>
#include <thread>
#include <unistd.h>

namespace penstock {
namespace {

// Each step of a chain waits for one commit, so this bounds it from below.
Output flushes(const Path& file, int count) {
    const Descriptor descriptor = must(openFile(file, O_WRONLY | O_CREAT));
    const std::string page(4096, 'x');
    for (int i = 0; i < count; ++i) {
        require(::pwrite(descriptor.get(), page.data(), page.size(), 0) > 0 &&
                    ::fdatasync(descriptor.get()) == 0,
                "cannot flush");
    }
    return {};
}

void benchThroughput() {
    const TestProject project;
    project.settings("listen: 127.0.0.1:0\nslots: 2");
    project.pipeline("wide", tasksYaml(10'000, false));
    project.pipeline("chain", tasksYaml(1000, true));
    const TestDaemon daemon(project);
    const auto shell = [](const char* script) {
        return [script] { return runProgram({"sh", "-c", script}); };
    };
    fmt::print("scheduler: /bin/true through the daemon, on 2 slots, with durable state\n");
    const auto results = measure(
        {{"xargs -P2 -n1 sh -c /bin/true, 10,000 times", shell("seq 10000 | xargs -P2 -n1 sh -c /bin/true")},
         {"penstock run, 10,000 independent tasks", [&] { return project.call({"run", "wide"}); }},
         {"a shell loop of sh -c /bin/true, 1,000 times",
          shell("for i in $(seq 1000); do sh -c /bin/true; done")},
         {"penstock run, a chain of 1,000 tasks", [&] { return project.call({"run", "chain"}); }},
         {"1,000 flushes to this disk", [&] { return flushes(project.path() / "flushed", 1000); }}},
        3);
    reportAtMost("independent tasks' time over xargs's", results[1].seconds / results[0].seconds, 2, "x");
    reportAtMost("the chain's time over the loop's", results[3].seconds / results[2].seconds, 4, "x");
}

double procNumber(pid_t pid, const char* file, std::string_view label) {
    const std::string text = must(readFile(fmt::format("/proc/{}/{}", pid, file)));
    return std::stod(text.substr(text.find(label) + label.size()));
}

void benchAtScale() {
    const TestProject project;
    fillLargeProject(project);

    fmt::print("scheduler: 1,000 scheduled pipelines of 10 tasks, and 1,000,000 stored attempts\n");
    std::unique_ptr<TestDaemon> daemon;
    const auto start = [&] {
        daemon = std::make_unique<TestDaemon>(project);
        return Output();
    };
    reportAtMost(
        "start",
        measure({{"penstock daemon, until it is scheduling", start, [&] { daemon.reset(); }}})[0].seconds, 2,
        "s");

    const auto client = must(HttpClient::connect({daemon->url()}));
    std::vector<Contender> pages;
    for (const char* target :
         {"status", "pipelines", "pipelines?after=feed8&tasks=true", "pipelines/feed500",
          "pipelines/feed500/slots", "runs", "runs?before=500", "runs?pipeline=feed7&tasks=true",
          "runs?state=failed", "runs?state=succeeded&pipeline=feed7", "runs?date=2024-02-01", "runs/50000",
          "runs/50000/tasks/t5", "events?format=json&after=0", "audit"}) {
        pages.push_back({fmt::format("GET {}", target), [&, target] {
                             HttpRequest request{"GET",
                                                 {"api", "v1"},
                                                 {},
                                                 {{"authorization", "Bearer " + daemon->ownerToken()}}};
                             request.setTarget(target);
                             must(checkResponse(must(client->send(request))));
                             return Output();
                         }});
    }
    reportAtMost("the slowest page",
                 1000 * std::ranges::max(measure(pages, 21), {}, &Measurement::seconds).seconds, 20, "ms");
    measure({{"penstock status", [&] { return project.call({"status"}); }},
             {"penstock trigger", [&] { return project.call({"trigger", "feed1"}); }}});
    daemon->awaitRun(100'005);

    const pid_t pid = daemon->process().id();
    constexpr std::chrono::seconds idle(20);
    const double before = procNumber(pid, "schedstat", "");
    std::this_thread::sleep_for(idle);
    reportAtMost("idle CPU", (procNumber(pid, "schedstat", "") - before) / 1e7 / idle.count(), 0.5, "%");
    reportAtMost("peak memory", procNumber(pid, "status", "VmHWM:") / 1024, 100, "MiB");
}

} // namespace

void benchScheduler() {
    benchThroughput();
    benchAtScale();
}

} // namespace penstock
