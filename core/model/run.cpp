#include "core/model/run.h"

namespace penstock {

Result<void> RunContext::mayReplace(std::string_view target, const RunStamp& written) const {
    const bool isOlder = date < written.date || (date == written.date && !byHand && slot < written.slot);
    if (!isOlder || allows(Guard::Older)) {
        return {};
    }
    const auto later = date == written.date ? formatInstant(written.slot, zone) : formatDate(written.date);
    return fail(Error::Kind::Superseded,
                "{} was written by a later run, for {}, and this run is for {}; --allow older overwrites it",
                target, later, date == written.date ? formatInstant(slot, zone) : formatDate(date));
}

Tally RunRecord::tally() const {
    Tally counts;
    for (const TaskRecord& task : tasks) {
        ++counts[task.state];
    }
    return counts;
}

RunState RunRecord::outcome() const {
    const Tally counts = tally();
    if (tasks.empty() || counts.contains(TaskState::Cancelled)) {
        return RunState::Cancelled;
    }
    return counts.contains(TaskState::Failed) || counts.contains(TaskState::Blocked) ? RunState::Failed
                                                                                     : RunState::Succeeded;
}

} // namespace penstock
