#include "app/daemon/serving_desk.h"

namespace penstock {

void ServingDesk::supervise() {
    const std::string process(supervisedProcess);
    if (m_project.settings().file().find("serving") == nullptr) {
        m_supervisor.dismiss("serving");
        m_watch.noteLeaving(process);
        return;
    }
    // It follows the settings by itself, and so has no version.
    m_supervisor.keep("serving", {.title = "the serving process",
                                  .arguments = {"serve"},
                                  .onCrash = [this, process](const std::string& how) {
                                      m_watch.noteCrash(process, how, currentInstant());
                                  }});
}

Result<HttpResponse> ServingDesk::lookUp(const std::string& table, const std::string& key) {
    TRY(m_project.settings().servedTable(table));
    return m_lookUps.start({"get", "--null", "--", table, key}, "row");
}

} // namespace penstock
