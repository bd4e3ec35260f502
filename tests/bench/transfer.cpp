#include "core/model/text.h"
#include "tests/bench/measure.h"
#include "tests/support/real_redis.h"
#include "tests/support/test_project.h"

namespace penstock {
namespace {

constexpr std::string_view rowCount = "2000000";
constexpr std::string_view profiles = R"(SELECT
    range // 4 AS user_id, range % 4 AS city_id, 'user ' || md5(range::VARCHAR) AS display_name,
    (hash(range) % 1000)::INT AS visits_last_30_days, (hash(range, 1) % 90)::INT AS orders_last_30_days,
    (hash(range, 2) % 10000000 * 0.01)::DECIMAL(12, 2) AS total_spent, hash(range, 3) % 100000 / 100000 AS churn_score,
    DATE '2020-01-01' + (hash(range, 4) % 1500)::INT AS first_visit,
    TIMESTAMP '2024-01-01' + to_seconds(hash(range, 5) % 30000000) AS last_visit, range % 3 = 0 AS is_member,
    ['上海', 'Beijing', 'Shenzhen'][range % 3 + 1] AS home_city, 'hotpot,coffee,cinema,' || range % 997 AS categories,
    md5(range::VARCHAR || 'd') AS device_id, 'https://img.example.com/' || md5(range::VARCHAR || 'a') AS avatar_url
FROM range({}))";

// The same rows as `k` and `v`, as a user of DuckDB would make them.
std::string pairs(const TestProject& project) {
    std::vector<std::string> fields;
    const std::string names = project.rows("SELECT column_name FROM (DESCRIBE raw.t) OFFSET 2");
    for (const auto name : split(names, '\n')) {
        fields.push_back(fmt::format("'{0}', {0}::VARCHAR", name));
    }
    return fmt::format("(SELECT 't.dim:' || user_id || '_' || city_id AS k, json_object({})::VARCHAR AS v, "
                       "file_row_number AS n FROM read_parquet('t.parquet'))",
                       join(fields, ", "));
}

} // namespace

std::string profileRows(std::string_view count) {
    return fmt::format(profiles, count);
}

void benchTransfer() {
    const RealRedis redis;
    const TestProject project;
    project.settings(
        fmt::format("connections: {{fast: {}}}\nsources: {{raw.t: {{path: t.parquet}}}}\n"
                    "served: {{t: {{store: fast, key: [user_id, city_id]}}, e: {{key: [user_id, city_id]}}}}",
                    redis.connection()));
    project.pipeline("redis", "tasks: {load: {transfer: {from: raw.t, to: t}}}");
    project.pipeline("embedded", "tasks: {load: {transfer: {from: raw.t, to: e}}}");
    project.ok({"query", fmt::format("COPY ({}) TO 't.parquet'", fmt::format(profiles, rowCount))});

    const auto shell = [&](const std::string& script) {
        return runProgram({"bash", "-c", "set -eo pipefail; cd \"$0\"; " + script, project.path(),
                           std::filesystem::absolute(".deps/duckdb/duckdb")});
    };
    // A CR ends each text, and the line break after it completes the protocol's CRLF.
    const std::string bulks = R"('$' || strlen(k) || E'\r\n' || k || E'\r\n$' || strlen(v) || E'\r\n' || v)";
    const std::string toOutput = "TO '/dev/stdout' (FORMAT csv, HEADER false, QUOTE '', ESCAPE '')";
    project.write("sets.sql", fmt::format(R"(COPY (SELECT E'*3\r\n$3\r\nSET\r\n' || {} || E'\r' FROM {}) {})",
                                          bulks, pairs(project), toOutput));
    project.write(
        "msets.sql",
        fmt::format(
            R"(COPY (SELECT if(n % 200 = 0, E'*401\r\n$4\r\nMSET\r\n', '') || {} || E'\r' FROM {}) {})",
            bulks, pairs(project), toOutput));
    require(shell("\"$1\" < msets.sql > msets").status == 0, "DuckDB's shell could not write the MSETs");

    const std::string pipe = "redis-cli --pipe -h 127.0.0.1 -p " + redis.port().number();
    const auto empty = [&] { redis.cli({"FLUSHALL", "SYNC"}); };
    const auto verify = [&] { require(redis.cli({"DBSIZE"}) == rowCount, "Redis does not hold every row"); };
    const auto load = [&] { return project.call({"run", "redis"}); };
    fmt::print("transfer: {} rows of 14 columns, {} bytes each as sent, from Parquet\n", rowCount,
               std::filesystem::file_size(project.path() / "msets") / parseNumber(rowCount).value_or(1));
    const auto results = measure(
        {{"floor: ready-made MSETs", [&] { return shell(pipe + " < msets"); }, empty, verify},
         {"peer: DuckDB | redis-cli --pipe", [&] { return shell("\"$1\" < sets.sql | " + pipe); }, empty,
          verify},
         {"penstock run, into an empty Redis", load, empty, verify},
         {"penstock run, over the same rows", load, {}, verify},
         {"penstock run, into an empty embedded store", [&] { return project.call({"run", "embedded"}); },
          [&] { discard(project.path() / ".penstock/store"); }}});
    reportAtMost("time over the floor's", results[2].seconds / results[0].seconds, 1.4, "x");
    reportAtMost("time over the peer's", results[2].seconds / results[1].seconds, 0.5, "x");
    reportAtMost("peak memory", std::max(results[2].peakMiB, results[3].peakMiB), 500, "MiB");
}

} // namespace penstock
