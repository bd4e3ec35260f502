#include "scheduler/planning/run_queue.h"

#include "core/model/text.h"

#include <algorithm>

namespace penstock {

void RunQueue::add(const RunRecord& run, int parallel) {
    Group& group = m_lanes[run.context.pipeline][run.backfill];
    group.parallel = parallel;
    if (run.state == RunState::Running) {
        group.running.insert(run.context.id);
    } else if (group.waiting
                   .emplace(run.context.id, Waiting{run.context.date, run.trigger == Trigger::Schedule &&
                                                                          run.definition.empty()})
                   .second) {
        ++m_waitingCount;
    }
}

bool RunQueue::isInTheWay(const RunRecord& run, bool waitsForOwnPipeline, const Terms& terms) const {
    const Lane& lane = m_lanes.at(run.context.pipeline);
    if (roomIn(lane, terms) > 0 || terms.maxRuns == 0) {
        return false;
    }
    const auto mayGo = [&](const auto& other) {
        return !other.second.isBehindEarlierDates && !isHeld(other.second, lane, terms);
    };
    return (run.backfill != 0 && lane.contains(0) && std::ranges::any_of(lane.at(0).waiting, mayGo)) ||
           (waitsForOwnPipeline && hasDateBefore(lane, run.context.date));
}

void RunQueue::sendBack(const RunRecord& run, bool waitsForOwnPipeline) {
    Group& group = m_lanes.at(run.context.pipeline).at(run.backfill);
    group.running.erase(run.context.id);
    group.waiting[run.context.id] = {run.context.date, false, waitsForOwnPipeline};
    ++m_waitingCount;
}

void RunQueue::remove(const RunRecord& run) {
    Lane& lane = m_lanes[run.context.pipeline];
    Group& group = lane[run.backfill];
    m_waitingCount -= group.waiting.erase(run.context.id);
    group.running.erase(run.context.id);
    if (group.waiting.empty() && group.running.empty()) {
        lane.erase(run.backfill);
    }
    if (lane.empty()) {
        m_lanes.erase(run.context.pipeline);
    }
}

std::vector<RunId> RunQueue::admit(const std::function<Terms(const std::string&)>& termsOf) {
    std::vector<RunId> admitted;
    for (auto lane = m_lanes.begin(); lane != m_lanes.end() && m_waitingCount > 0; ++lane) {
        const Terms terms = termsOf(lane->first);
        std::int64_t room = roomIn(lane->second, terms);
        for (auto& [backfill, group] : lane->second) {
            for (auto run = group.waiting.begin();
                 run != group.waiting.end() && room > 0 && std::ssize(group.running) < group.parallel;) {
                if (isHeld(run->second, lane->second, terms)) {
                    ++run;
                    continue;
                }
                admitted.push_back(run->first);
                group.running.insert(run->first);
                run = group.waiting.erase(run);
                --m_waitingCount;
                --room;
            }
        }
    }
    return admitted;
}

bool RunQueue::holdsScheduledRun(const std::string& pipeline) const {
    const auto lane = m_lanes.find(pipeline);
    return lane != m_lanes.end() && lane->second.contains(0) &&
           std::ranges::any_of(lane->second.at(0).waiting,
                               [](const auto& run) { return run.second.isNewSlot; });
}

std::optional<std::string> RunQueue::whyWaiting(const RunRecord& run, const Terms& terms) const {
    const std::string& pipeline = run.context.pipeline;
    const auto lane = m_lanes.find(pipeline);
    if (lane == m_lanes.end() || !lane->second.contains(run.backfill) ||
        !lane->second.at(run.backfill).waiting.contains(run.context.id)) {
        return std::nullopt;
    }
    if (terms.maxRuns == 0) {
        return fmt::format("the file of {}, which is gone or has mistakes", pipeline);
    }
    if (const Waiting& waiting = lane->second.at(run.backfill).waiting.at(run.context.id);
        isHeld(waiting, lane->second, terms)) {
        return waiting.isBehindEarlierDates ? "the runs for earlier dates, which it depends on"
                                            : pipeline + " to be resumed";
    }
    std::vector<std::string> running;
    for (const auto& [backfill, group] : lane->second) {
        std::ranges::transform(group.running, std::back_inserter(running),
                               [](RunId id) { return std::to_string(id); });
    }
    if (std::ssize(running) < terms.maxRuns) {
        return fmt::format("its turn in backfill {}, which runs {} at a time", run.backfill,
                           lane->second.at(run.backfill).parallel);
    }
    return fmt::format("run {} to end (max_runs is {})", join(running, " or "), terms.maxRuns);
}

std::int64_t RunQueue::roomIn(const Lane& lane, const Terms& terms) {
    std::int64_t room = terms.maxRuns;
    for (const auto& [backfill, group] : lane) {
        room -= std::ssize(group.running);
    }
    return room;
}

bool RunQueue::hasDateBefore(const Lane& lane, Date date) {
    return std::ranges::any_of(lane, [&](const auto& group) {
        return std::ranges::any_of(group.second.waiting,
                                   [&](const auto& run) { return run.second.date < date; });
    });
}

bool RunQueue::isHeld(const Waiting& run, const Lane& lane, const Terms& terms) {
    return (terms.isPaused && run.isNewSlot) || (run.isBehindEarlierDates && hasDateBefore(lane, run.date));
}

} // namespace penstock
