#pragma once

#include "core/model/text.h"
#include "core/model/time.h"
#include "tests/support/test_project.h"

#include <gmock/gmock.h>

namespace penstock {

/// A project with the counter `c`, over `logs/*.log`.
class CountedProject : public TestProject {
public:
    /// `more` are further entries of the counter, and `rest` further lines of penstock.yaml.
    explicit CountedProject(std::string_view more = "", std::string_view rest = "") { configure(more, rest); }
    void configure(std::string_view more, std::string_view rest = "") const;

    void append(const Path& name, std::string_view bytes) const;
    void rename(const Path& from, const Path& to) const;

    /// Runs the tailer until it is idle, and gives its log.
    std::string count() const;
    Arguments tailer() const { return command({"counters", "run", "c"}); }
    /// What `counters QUESTION c` prints.
    Json ask(const std::string& question, Arguments arguments = {}) const;
    std::string totals(const std::string& key) const { return at(ask("get", {key}), "/totals"); }
    std::int64_t events() const;
    void awaitEvents(std::int64_t count) const;
    /// The names of the alerts that are due.
    std::string problems() const;
};

/// A line of JSON. `more` starts with a comma.
std::string eventLine(Instant time, std::string_view key, std::string_view metric = "like",
                      std::string_view user = "u", std::string_view more = "");
/// So many lines for the key `k`, each unlike any other.
std::string someLines(int count);

} // namespace penstock
