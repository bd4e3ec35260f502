#include "app/worker/task_host.h"

#include "app/counters/open_counter.h"
#include "app/served_tables.h"
#include "scheduler/process/attempt_files.h"

namespace penstock {

TaskHost::TaskHost(const WorkOrder& order, const std::stop_token& stop)
    : m_order(order),
      m_values(TemplateValues::of(order.run).with("", order.values)),
      m_stop(stop),
      m_connections(order.project, m_values,
                    order.run.isTrial() ? std::nullopt
                                        : std::optional(order.project.layout().runScratch(order.run.id)),
                    stop) {
    m_connections.showProgressBy([this](std::string_view text) { progress(text); });
}

Result<ServedTable> TaskHost::servedTable(const std::string& name) const {
    return currentServedTable(m_order.project, name);
}

Result<std::unique_ptr<Counter>> TaskHost::counter(const std::string& name) const {
    return openCounter(m_order.project, name);
}

void TaskHost::progress(std::string_view text) {
    // A new step shows at once. A count within a step, whose first word stays the same, can wait.
    constexpr std::chrono::milliseconds interval(100);
    const auto now = std::chrono::steady_clock::now();
    const auto step = text.substr(0, text.find(' '));
    if (!m_order.run.isTrial() && (step != m_step || now - m_shownAt >= interval)) {
        m_step = step;
        m_shownAt = now;
        std::ignore = writeFile(AttemptFiles(m_order.project.layout(), m_order.id()).progress(), text);
    }
}

} // namespace penstock
