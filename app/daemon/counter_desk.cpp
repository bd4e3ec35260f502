#include "app/daemon/counter_desk.h"

#include "core/model/text.h"
#include "core/project/counters.h"

namespace penstock {
namespace {

// All that a tailer reads of the settings, so that an edit elsewhere does not interrupt it.
std::string versionOf(const ProjectSettings& project, const Setting& counter) {
    const Setting& connections = project.connections();
    return toText(JsonArray{toJson(counter), project.zone().name(), toJson(project.file()["plugins"]),
                            toJson(connections[counter["store"].textOr(embeddedConnection)]),
                            toJson(connections[warehouseConnection])});
}

} // namespace

void CounterDesk::supervise() {
    const ProjectSettings& project = m_project.settings();
    if (m_followed == project.fingerprint()) {
        return;
    }
    m_followed = project.fingerprint();
    const Setting& counters = project.file()["counters"];
    for (const std::string& name : keysOf(m_watch.counters())) {
        if (counters.find(name) == nullptr) {
            m_supervisor.dismiss("counter " + name);
            m_watch.noteLeaving(name);
        }
    }
    for (const Setting& counter : counters.children) {
        const std::string& name = counter.key;
        m_watch.expect(name, currentInstant());
        m_supervisor.keep("counter " + name, {.title = "the tailer of " + name,
                                              .arguments = {"counters", "run", name},
                                              .version = versionOf(project, counter),
                                              .onCrash = [this, name](const std::string& how) {
                                                  m_watch.noteCrash(name, how, currentInstant());
                                              }});
    }
}

Result<HttpResponse> CounterDesk::ask(const std::string& name, const std::string& question,
                                      const HttpFields& parameters) {
    TRY(requireCounter(m_project.settings(), name));
    std::vector<std::string> arguments{"counters", question};
    std::vector<std::string> positional{"--", name};
    for (const auto& [parameter, value] : parameters) {
        if (constexpr std::string_view where = "where."; parameter.starts_with(where)) {
            arguments.append_range(
                std::array<std::string, 2>{"--where", parameter.substr(where.size()) + "=" + value});
        } else if (parameter == "key") {
            positional.push_back(value);
        } else {
            arguments.append_range(std::array{"--" + parameter, value});
        }
    }
    arguments.append_range(positional);
    return m_lookUps.start(std::move(arguments), "answer");
}

} // namespace penstock
