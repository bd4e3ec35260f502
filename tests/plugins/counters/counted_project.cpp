#include "tests/plugins/counters/counted_project.h"

#include "tests/support/results.h"

#include <fcntl.h>

namespace penstock {

void CountedProject::configure(std::string_view more, std::string_view rest) const {
    settings(fmt::format("{}\ncounters:\n  c: {{time: ts, key: url, metric: event, {}{}}}\n", rest,
                         more.contains("logs:") ? "" : "logs: logs/*.log, ", more));
}

void CountedProject::append(const Path& name, std::string_view bytes) const {
    must(createFolders((path() / name).parent_path()));
    must(writeAll(must(openFile(path() / name, O_WRONLY | O_APPEND | O_CREAT)).get(), bytes, name));
}

void CountedProject::rename(const Path& from, const Path& to) const {
    must(createFolders((path() / to).parent_path()));
    std::filesystem::rename(path() / from, path() / to);
}

std::string CountedProject::count() const {
    const Output output = call({"counters", "run", "c", "--until-idle"});
    if (output.status != 0) {
        throw std::runtime_error(output.err);
    }
    return output.err;
}

Json CountedProject::ask(const std::string& question, Arguments arguments) const {
    arguments.insert(arguments.begin(), {"counters", question, "c", "--json"});
    return must(parseJson(ok(arguments)));
}

std::int64_t CountedProject::events() const {
    std::int64_t sum = 0;
    const Json answer = ask("get");
    for (const auto& metric : answer.at("totals").as_object()) {
        sum += metric.value().as_int64();
    }
    return sum;
}

void CountedProject::awaitEvents(std::int64_t count) const {
    waitUntil(counted(count, "event"), [&] { return events() >= count; });
}

std::string CountedProject::problems() const {
    std::vector<std::string> names;
    const Json status = ask("status");
    for (const Json& problem : status.at("problems").as_array()) {
        names.push_back(at(problem, "/alertname"));
    }
    return join(names, " ");
}

std::string eventLine(Instant time, std::string_view key, std::string_view metric, std::string_view user,
                      std::string_view more) {
    const auto millis = time.time_since_epoch().count();
    return fmt::format(R"({{"ts":{}.{:03},"url":{},"event":{},"uid":{}{}}})"
                       "\n",
                       millis / 1000, millis % 1000, toText(Json(key)), toText(Json(metric)),
                       toText(Json(user)), more);
}

std::string someLines(int count) {
    static int made = 0;
    std::string lines;
    for (int line = 0; line < count; ++line) {
        lines += eventLine(currentInstant(), "k", "like", std::to_string(++made));
    }
    return lines;
}

} // namespace penstock
