#include "core/model/text.h"
#include "tests/bench/measure.h"
#include "tests/support/receiver.h"
#include "tests/support/test_daemon.h"

namespace penstock {

void benchAlerts() {
    using namespace std::chrono_literals;
    constexpr int pipelines = 1000;
    const TestProject project;
    std::atomic<Instant> heard;
    std::atomic<std::size_t> alerts = 0;
    const Receiver receiver([&](const HttpRequest& request) {
        heard = currentInstant();
        alerts += parseJson(request.body).value().at("alerts").as_array().size();
        return HttpResponse();
    });
    project.settings(fmt::format(
        "listen: 127.0.0.1:0\nalerts: {{group_wait: 1s}}\nchannels: {{ops: {{type: webhook, url: '{}'}}}}",
        receiver.url()));
    for (int number = 0; number < pipelines + 9; ++number) {
        project.pipeline(fmt::format("p{}", number), "tasks: {a: {run: 'date +%s%3N; false'}}");
    }
    const TestDaemon daemon(project);
    const auto trigger = [&](int number) {
        daemon.curl(fmt::format("/api/v1/pipelines/p{}/runs", number), {"-X", "POST"});
    };

    fmt::print(
        "alerts: from a task's failure to its webhook, among 1,000 pipelines, with a group_wait of 1 s\n");
    std::vector<Duration> delays;
    for (int number = pipelines; number < pipelines + 9; ++number) {
        trigger(number);
        receiver.await(delays.size() + 1);
        const Instant failed(Duration(std::stoll(project.ok({"logs", fmt::format("p{}", number), "a"}))));
        delays.push_back(heard.load() - failed - 1s);
    }
    std::ranges::sort(delays);
    reportAtMost("past the group_wait, median of 9", static_cast<double>(delays[4].count()), 100, "ms");
    reportAtMost("past the group_wait, at worst", static_cast<double>(delays.back().count()), 100, "ms");

    fmt::print("alerts: 1,000 pipelines fail, evenly over a minute\n");
    const auto start = std::chrono::steady_clock::now();
    for (int number = 0; number < pipelines; ++number) {
        std::this_thread::sleep_until(start + number * 60ms);
        trigger(number);
    }
    waitUntil("every alert has come", [&] { return alerts == pipelines + delays.size(); });
    reportAtMost("messages", static_cast<double>(receiver.requests().size() - delays.size()), 5, "");
}

} // namespace penstock
