#include "tests/plugins/counters/crash_trial.h"

#include "core/io/sleep.h"
#include "tests/plugins/counters/counted_project.h"
#include "tests/support/results.h"
#include "tests/support/test_serving.h"

#include <cmath>
#include <csignal>
#include <random>
#include <ranges>
#include <thread>

namespace penstock {
namespace {

using namespace std::chrono_literals;

constexpr int keys = 400;

/// Writes events to two logs, and all of them to all.jsonl too.
class LogWriter {
public:
    explicit LogWriter(const CountedProject& project) : m_project(project) {}

    void writeSome() {
        const std::string name = m_random() % 2 == 0 ? "a" : "b";
        std::string lines;
        for (int line = 0; line < 120; ++line) {
            lines += nextLine();
        }
        m_project.append("all.jsonl", lines);
        const std::size_t half = m_random() % lines.size();
        m_project.append("logs/" + name + ".log", lines.substr(0, half));
        sleepFor(5ms, {});
        m_project.append("logs/" + name + ".log", lines.substr(half));
        if (m_random() % 12 == 0) {
            rotate(name);
        }
    }

private:
    std::string nextLine() {
        const int key = static_cast<int>(std::pow(keys, std::uniform_real_distribution()(m_random))) - 1;
        const bool isLate = m_random() % 20 == 0;
        const std::array metrics{"view", "view", "like", "buy"};
        return eventLine(m_start - Duration(m_random() % (isLate ? 30 * 3'600'000 : 150'000)),
                         fmt::format("https://site{}.example/{}", key % 5, key),
                         metrics.at(m_random() % metrics.size()), std::to_string(m_random() % 200'000),
                         fmt::format(R"(,"age":"{}0s","amount":"{}.{:02}")", 2 + m_random() % 2,
                                     m_random() % 50, m_random() % 100));
    }

    void rotate(const std::string& name) {
        const Path log = "logs/" + name + ".log";
        const Path numbered = fmt::format("{}.{}", log.native(), ++m_rotations);
        switch (m_rotations % 4) {
        case 0:
            return m_project.rename(log, fmt::format("logs/{}-{}.log", name, m_rotations));
        case 1:
            return m_project.rename(log, numbered);
        case 2:
            std::filesystem::copy_file(m_project.path() / log, m_project.path() / numbered);
            return std::filesystem::resize_file(m_project.path() / log, 0);
        default:
            m_project.rename(log, numbered);
            EXPECT_EQ(runProgram({"gzip", m_project.path() / numbered}).status, 0);
        }
    }

    const CountedProject& m_project;
    std::mt19937_64 m_random{7}; // NOLINT(bugprone-random-generator-seed)
    Instant m_start = currentInstant();
    int m_rotations = 0;
};

/// The answers of the serving API, beside DuckDB's over all the lines.
class BatchCheck {
public:
    explicit BatchCheck(const CountedProject& project)
        : m_project(project), m_serving(project), m_client(m_serving.client()) {}

    void expectEqualCounters() {
        std::map<std::string, std::string> expected;
        for (const auto& row : query(
                 "SELECT subject, span, start, age, event, count(*), sum(amount) FROM spans GROUP BY ALL")) {
            expected[join(std::span(row).first(5), " ")] =
                row[5] + " " + toText(must(parseJson(row[6])).to_number<double>());
        }
        std::map<std::string, std::string> found;
        for (const auto& row : query("SELECT DISTINCT subject FROM subjects")) {
            for (const std::string window : {"minute", "hour", "day"}) {
                const Json answer =
                    m_client.json("GET", fmt::format("/v1/counters/c?{}&by=age&window={}", row[0], window));
                addFigures(found, row[0] + " all 0", answer);
                for (const Json& point : answer.at("series").as_array()) {
                    addFigures(found,
                               fmt::format("{} {} {}", row[0], window,
                                           must(parseInstant(at(point, "/start"))).time_since_epoch() / 1s),
                               point);
                }
            }
        }
        EXPECT_GT(expected.size(), 10'000U);
        EXPECT_EQ(found.size(), expected.size());
        const auto [ours, theirs] = std::ranges::mismatch(found, expected);
        if (ours != found.end() && theirs != expected.end()) {
            EXPECT_EQ(*ours, *theirs);
        }
    }

    void expectEqualTopLists() {
        for (const auto& row : query("SELECT subject, event, array_to_string(list(url || '=' || n ORDER BY n "
                                     "DESC, url)[:100], ' ') "
                                     "FROM (SELECT subject, event, url, count(*) AS n FROM subjects WHERE "
                                     "subject NOT LIKE 'key%' GROUP BY ALL) GROUP BY ALL")) {
            const Json answer = m_client.json(
                "GET", fmt::format("/v1/counters/c/top?{}&metric={}&limit=100", row[0], row[1]));
            std::vector<std::string> top;
            for (const Json& entry : answer.at("top").as_array()) {
                top.push_back(at(entry, "/key") + "=" + at(entry, "/count"));
            }
            EXPECT_EQ(join(top, " "), row[2]) << row[0];
            EXPECT_EQ(at(answer, "/exact"), "true");
        }
    }

    void expectCloseDistinctCounts() {
        int larger = 0;
        int close = 0;
        for (const auto& row : query("SELECT subject, span, start, count(DISTINCT uid) AS n FROM spans GROUP "
                                     "BY ALL HAVING n > 100 OR span = 'all'")) {
            const std::string range = row[1] == "all" ? ""
                                                      : fmt::format("&window={0}&from={1}&to={2}", row[1],
                                                                    row[2], std::stoll(row[2]) + 1);
            const std::int64_t users =
                m_client.json("GET", "/v1/counters/c?" + row[0] + range).at("distinct").as_int64();
            const std::int64_t exact = std::stoll(row[3]);
            if (exact <= 2000) {
                EXPECT_EQ(users, exact) << row[0] << range;
            } else {
                ++larger;
                close += std::abs(users - exact) * 50 <= exact ? 1 : 0;
            }
        }
        testing::Test::RecordProperty("close_distinct", fmt::format("{} of {}", close, larger));
        EXPECT_GE(larger, 20);
        // Many of these sets are nearly the same one, so their errors are not independent. parts_test.cpp has
        // the rate.
        EXPECT_GE(close * 100, larger * 80);
    }

    void expectEqualArchive() const {
        EXPECT_EQ(m_project.rows("SELECT count(*), sum(hash(event)) FROM events.c"),
                  m_project.rows(
                      "SELECT count(*), sum(hash(json::VARCHAR)) FROM read_ndjson_objects('all.jsonl')"));
    }

private:
    static void addFigures(std::map<std::string, std::string>& found, const std::string& place,
                           const Json& point) {
        for (const auto& [age, part] : point.at("by").as_object()) {
            for (const auto& [metric, count] : part.at("totals").as_object()) {
                const Json* sum = part.at("sums").at("amount").as_object().if_contains(metric);
                found[fmt::format("{} {} {}", place, std::string(age), std::string(metric))] =
                    toText(count) + " " + toText(sum != nullptr ? sum->to_number<double>() : 0.0);
            }
        }
    }

    std::vector<std::vector<std::string>> query(const std::string& sql) const {
        const std::string text =
            m_project.rows("WITH lines AS (FROM read_json('all.jsonl', columns = {ts: 'DOUBLE', url: "
                           "'VARCHAR', event: 'VARCHAR', uid: "
                           "'VARCHAR', age: 'VARCHAR', amount: 'DECIMAL(18,2)'})), "
                           "subjects AS (SELECT *, unnest(['key=' || url, 'domain=' || split_part(url, '/', "
                           "3), '&']) AS subject FROM lines), "
                           "spans AS (SELECT *, floor(ts / size)::BIGINT * size AS start FROM subjects, "
                           "(VALUES ('minute', 60), ('hour', 3600), ('day', 86400), ('all', 9000000000)) AS "
                           "t(span, size)) " +
                           sql);
        std::vector<std::vector<std::string>> rows;
        for (const std::string_view line : split(text, '\n')) {
            rows.emplace_back(std::from_range, split(line, ',') | std::views::transform(
                                                                      [](auto v) { return std::string(v); }));
        }
        return rows;
    }

    const CountedProject& m_project;
    TestServing m_serving;
    ServingClient m_client;
};

void awaitLog(const Process& tailer, std::string_view text) {
    waitUntil(text, [&] { return tailer.errSoFar().contains(text); });
}

} // namespace

void runCrashTrial(const std::string& connection, const Outage& outage) {
    const CountedProject project(
        fmt::format("distinct: uid, dimensions: age, sum: amount, archive: 90d, flush: 20ms, store: {}",
                    connection.empty() ? "embedded" : "s"),
        connection.empty() ? "" : "connections: {s: " + connection + "}");
    project.count();
    LogWriter writer(project);
    std::mt19937 random(11); // NOLINT(bugprone-random-generator-seed)
    int replays = 0;
    Duration longestLife = 150ms;
    for (int kill = 0; kill < 50; ++kill) {
        // A slow machine needs longer to come to a flush.
        longestLife += replays * 8 < kill ? 30ms : 0ms;
        for (int burst = 0; burst < 3; ++burst) {
            writer.writeSome();
        }
        Process tailer(project.tailer());
        // Most are killed at work, and the others as they start or replay.
        if (kill % 5 != 4) {
            awaitLog(tailer, "counting c as");
        }
        const std::jthread writing([&](const std::stop_token& stop) {
            for (int burst = 0; burst < 5; ++burst) {
                writer.writeSome();
                sleepFor(longestLife / 5, stop);
            }
        });
        sleepFor(Duration(random() % longestLife.count()), {});
        tailer.signal(SIGKILL);
        const Output output = tailer.wait();
        ASSERT_EQ(output.status, 128 + SIGKILL) << output.err;
        replays += output.err.contains("was cut short") ? 1 : 0;
    }
    testing::Test::RecordProperty("replays", replays);
    EXPECT_GE(replays, 3) << "too few kills came in the middle of a flush";

    Process tailer(project.tailer());
    awaitLog(tailer, "counting c as");
    writer.writeSome();
    outage(project, [&] {
        for (int burst = 0; burst < 20; ++burst) {
            writer.writeSome();
        }
        awaitLog(tailer, "goes on from its checkpoint");
    });
    writer.writeSome();
    project.awaitEvents(std::ranges::count(project.read("all.jsonl"), '\n'));
    tailer.signal(SIGTERM);
    EXPECT_EQ(tailer.wait().status, 0);
    project.count();

    EXPECT_EQ(project.problems(), "") << toText(project.ask("status"));
    BatchCheck check(project);
    check.expectEqualCounters();
    check.expectEqualTopLists();
    check.expectCloseDistinctCounts();
    check.expectEqualArchive();
}

} // namespace penstock
