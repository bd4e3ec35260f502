#include "core/io/sleep.h"
#include "tests/bench/measure.h"
#include "tests/plugins/counters/counted_project.h"
#include "tests/support/results.h"
#include "tests/support/test_serving.h"

#include <csignal>
#include <thread>

namespace penstock {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t eventCount = 10'000'000;
constexpr std::string_view oneWindow = "windows: {minute: 2d}, top: false";
constexpr std::string_view everything = "distinct: uid, archive: 90d";
// The page of rank r has a share of the events in proportion to 1 / r.
constexpr std::string_view powerLawPage = "floor(pow(250001, hash(range, 1) / 2 ** 64))::BIGINT";

/// Over the last 50 seconds, 1,000 domains and 500,000 users.
void writeEvents(const CountedProject& project, const Path& file, std::string_view page = powerLawPage) {
    must(createFolders((project.path() / file).parent_path()));
    project.ok(
        {"query",
         fmt::format(
             "COPY (SELECT ({} + range // 200) / 1000 AS ts, 'https://s' || hash(page) % 1000 || "
             "'.example/p/' || page AS url, ['view', 'view', 'view', 'click', 'like'][(hash(range, 2) "
             "% 5 + 1)::INT] AS event, 'u' || hash(range, 3) % 500000 AS uid FROM (SELECT range, {} AS "
             "page FROM range({}))) TO '{}' (FORMAT json)",
             (currentInstant() - 50s).time_since_epoch().count(), page, eventCount, file.native())});
    must(syncToDisk(project.path() / file));
}

Contender counting(const CountedProject& project, std::string name, std::string_view settings) {
    return {std::move(name), [&] { return project.call({"counters", "run", "c", "--until-idle"}); },
            [&project, settings] {
                project.configure(settings);
                discard(project.path() / ".penstock");
                discard(project.path() / "warehouse");
            },
            [&] { require(project.events() == eventCount, "not every event was counted"); }};
}

void reportRate(std::string_view what, const Measurement& ours, const Measurement& baseline, double target) {
    fmt::print("  {}: {} events a second, in {:.0f} MiB\n", what,
               grouped(static_cast<std::int64_t>(eventCount / ours.seconds)), ours.peakMiB);
    reportAtMost("its time, as a multiple of DuckDB's", ours.seconds / baseline.seconds, target, "x");
}

} // namespace

void benchCounters() {
    fmt::print("Counters: {} events over 250,000 URLs, into the embedded store\n", grouped(eventCount));
    const CountedProject project;
    writeEvents(project, "logs/a.log");
    const std::string groupBy = "SELECT sum(n) FROM (SELECT url, event, floor(ts / 60), count(*) AS n FROM "
                                "read_ndjson('logs/a.log', columns = {ts: 'DOUBLE', url: "
                                "'VARCHAR', event: 'VARCHAR'}) GROUP BY ALL)";
    const auto results = measure({{"DuckDB's GROUP BY", [&] { return project.call({"query", groupBy}); }},
                                  counting(project, "one window", oneWindow),
                                  counting(project, "all windows, distinct, top lists, archive", everything)},
                                 3);
    reportRate("one window", results[1], results[0], 4);
    reportRate("everything", results[2], results[0], 20);
}

void benchCountersAgainstPathway() {
    fmt::print("Counters beside Pathway\n");
    const CountedProject project;
    writeEvents(project, "logs/a.log");
    const auto results = measure(
        {{"Pathway, on two threads",
          [&] {
              return runProgram({".deps/pathway/bin/python", "tests/bench/pathway_count.py",
                                 project.path() / "logs/a.log", project.path() / "counts.csv"},
                                {.environment = {{"PATHWAY_THREADS", "2"}}});
          },
          {},
          [&] {
              require(project.rows("SELECT sum(n * diff) FROM 'counts.csv'") == std::to_string(eventCount),
                      "Pathway did not count every event");
          }},
         counting(project, "one window", oneWindow)},
        1);
    reportAtMost("its time, as a share of Pathway's", results[1].seconds / results[0].seconds, 0.5, "x");
}

void benchCountersAtScale() {
    fmt::print("Counters: {} keys of one event each\n", grouped(eventCount));
    const CountedProject project;
    writeEvents(project, "logs/a.log", "range");
    reportAtMost("peak memory",
                 measure({counting(project, "all windows, distinct, top lists, archive", everything)}, 1)
                     .front()
                     .peakMiB,
                 1024, "MiB");
}

void benchCounterLag() {
    fmt::print("Counters: 200,000 events a second for 50 s, with everything on\n");
    constexpr int ticks = 1000;
    constexpr auto tick = 50ms;
    const CountedProject project(everything);
    writeEvents(project, "events");
    const std::string events = project.read("events");
    const TestServing serving(project);
    Process tailer(project.tailer());
    waitUntil("the tailer to start", [&] { return tailer.errSoFar().contains("counting c as"); });

    // Each tick ends with an event of a key of its own, whose count says how far the tailer has come.
    const auto start = std::chrono::steady_clock::now();
    const std::jthread writer([&] {
        std::size_t done = 0;
        for (std::size_t number = 1; number <= ticks; ++number) {
            sleepUntil(start + number * tick, {});
            const std::size_t end = events.rfind('\n', events.size() * number / ticks) + 1;
            project.append("logs/a.log", std::string_view(events).substr(done, end - done));
            project.append("logs/a.log", eventLine(currentInstant(), "tick"));
            done = end;
        }
    });
    ServingClient client = serving.client();
    std::vector<double> delays;
    while (delays.size() < ticks) {
        sleepFor(20ms, {});
        const auto seen = settingFromJson(client.json("GET", "/v1/counters/c?key=tick"))["totals"]["like"]
                              .integer()
                              .value_or(0);
        while (std::ssize(delays) < seen) {
            delays.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start -
                                                           (delays.size() + 1) * tick)
                                 .count());
        }
        require(isAlive(tailer.id()), "the tailer ended: " + tailer.errSoFar());
    }
    tailer.signal(SIGTERM);
    require(tailer.wait().status == 0 && project.events() == eventCount + ticks,
            "not every event was counted");
    std::ranges::sort(delays);
    fmt::print("  from an event's write to its answer: median {:.2f} s, p99 {:.2f} s\n", delays[ticks / 2],
               delays[ticks * 99 / 100]);
    reportAtMost("the longest", delays.back(), 3, "s");
}

} // namespace penstock
