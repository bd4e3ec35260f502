#pragma once

#include "core/model/time.h"
#include "tests/support/test_project.h"

#include <fstream>

namespace penstock {

/// A project with the counter `shop`, over `logs/*.jsonl`.
class CountingProject : public TestProject {
public:
    CountingProject() { describe(); }

    /// `more` goes into the counter's settings, and `others` beside `counters`.
    void describe(std::string_view more = "archive: forever", std::string_view others = "") const {
        settings(fmt::format(
            "listen: 127.0.0.1:0\n{}\ncounters:\n  shop: {{logs: logs/*.jsonl, time: ts, key: url, "
            "metric: event, dimensions: [age], sum: [amount], distinct: uid, flush: 200ms, {}}}",
            others, more));
    }

    void append(std::string_view lines) const {
        std::filesystem::create_directories(path() / "logs");
        std::ofstream(path() / "logs/a.jsonl", std::ios::app) << lines;
    }

    /// Each is by another user, with an amount of 2.5.
    void log(const std::string& url, const std::string& metric, int times = 1,
             const std::string& age = "young", Instant when = currentInstant()) const {
        for (int user = 0; user < times; ++user) {
            append(toText(JsonObject{{"ts", formatInstant(when, cctz::utc_time_zone())},
                                     {"url", url},
                                     {"event", metric},
                                     {"age", age},
                                     {"amount", 2.5},
                                     {"uid", std::to_string(user)}}) +
                   "\n");
        }
    }

    void count() const { ok({"counters", "run", "shop", "--until-idle"}); }
    /// Of all keys, as JSON.
    std::string totals() const { return at(json({"counters", "get", "shop"}), "/totals"); }
};

} // namespace penstock
