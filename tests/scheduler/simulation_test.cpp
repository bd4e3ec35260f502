#include "core/model/text.h"
#include "tests/scheduler/world.h"

#include <gmock/gmock.h>

#include <random>

namespace penstock {
namespace {

using namespace std::chrono_literals;

constexpr int pipelineCount = 3;
constexpr int mostTasks = 6;

/// Random pipelines under random failures, edits, operator actions, faults, clock jumps and crashes. The
/// parameter is the seed, so a failure replays by its test's name.
class Simulation : public testing::TestWithParam<int>, protected World {
protected:
    int below(int limit) { return static_cast<int>(m_random() % limit); }
    bool oneIn(int count) { return below(count) == 0; }
    template <typename T>
    T oneOf(std::initializer_list<T> choices) {
        return choices.begin()[below(static_cast<int>(choices.size()))];
    }
    static std::string nameAt(int pipeline) { return fmt::format("p{}", pipeline); }

    // A task's name fixes its pool, so that the limits can be checked across edits.
    std::string randomTask(int pipeline, int task) {
        std::vector<std::string> needs;
        for (int need = 0; need < task; ++need) {
            if (oneIn(3)) {
                needs.push_back(fmt::format("t{}", need));
            }
        }
        std::string work = task % 2 == 0 ? "run: x, pool: small" : "run: x";
        if (pipeline > 0 && oneIn(5)) {
            work = oneIn(2) ? fmt::format("wait: {{pipeline: p{}}}, timeout: 10m", pipeline - 1)
                            : fmt::format("wait: {{pipeline: p{}, offset: -1d}}, timeout: 10m", pipeline);
        } else if (oneIn(8)) {
            work += ", for_each: {n: [1, 2]}";
        }
        return fmt::format(
            "  t{}: {{{}, needs: [{}], when: {}, retries: {}, retry_delay: {}s, priority: {}}}\n", task, work,
            join(needs, ", "), oneOf({"succeeded", "succeeded", "succeeded", "always", "failed"}), below(3),
            below(2) * 90, below(2));
    }

    void writePipeline(int pipeline, bool isScheduled) {
        std::string text = fmt::format("max_runs: {}\n", m_maxRuns[pipeline]);
        if (isScheduled) {
            text += fmt::format("schedule: '{}'\nmissed: {}\n", m_schedules[pipeline],
                                nameOf(static_cast<Missed>(pipeline)));
        }
        text += "tasks:\n";
        for (int task = 0, count = 1 + below(mostTasks); task < count; ++task) {
            text += randomTask(pipeline, task);
        }
        must(replaceFile(files.write("pipelines/" + nameAt(pipeline) + ".yaml", ""), text,
                         Durability::Cached));
    }

    void checkStart(const Attempt& attempt) {
        const AttemptId id = attempt.id();
        ASSERT_TRUE(m_everStarted.insert(id).second) << "started twice: " << id.task;
        for (const AttemptId& other : machine.live) {
            ASSERT_FALSE(other.run == id.run && other.task == id.task) << "two live attempts of " << id.task;
        }
        ASSERT_FALSE(state.database().inTransaction());
        const RunRecord stored = must(state.runs().find(id.run));
        const TaskRecord& task = stored.tasks.at(attempt.task);
        ASSERT_TRUE(task.hasLiveAttempt() && task.attempts == id.number) << "started before it was recorded";
        // A start that a crash delayed was decided on the needs as they were then.
        for (const auto position : task.started == now ? attempt.spec().needs : std::vector<std::size_t>()) {
            const TaskRecord& need = stored.tasks[position];
            ASSERT_TRUE(hasEnded(need.state)) << id.task << " started before " << need.name;
            const bool isFirstTry = task.attempts == task.earlierAttempts + 1;
            ASSERT_TRUE(!isFirstTry || attempt.spec().when != When::Succeeded ||
                        need.state == TaskState::Succeeded);
        }
    }

    void checkLimits() {
        ASSERT_LE(std::ssize(machine.live), m_slots);
        ASSERT_LE(std::ranges::count(machine.live, "small",
                                     [&](const AttemptId& id) { return machine.claims.at(id).pool; }),
                  1);
        std::map<std::string, int> running;
        int liveAttempts = 0;
        for (const RunRecord& run : must(state.runs().list({.state = RunState::Running}))) {
            ASSERT_LE(++running[run.context.pipeline], m_maxRuns[run.context.pipeline[1] - '0']);
            liveAttempts += static_cast<int>(std::ranges::count(must(state.runs().liveTasks(run.context.id)),
                                                                TaskState::Running, &TaskRecord::state));
        }
        if (!scheduler->trouble()) {
            ASSERT_EQ(scheduler->plan().slots().used, liveAttempts) << "a slot has leaked";
            ASSERT_EQ(std::ssize(machine.live), liveAttempts);
        }
    }

    void operate() {
        const std::string pipeline = nameAt(below(pipelineCount));
        const auto recent = must(state.runs().list({.pipeline = pipeline, .limit = 5}));
        const RunRecord run = recent.empty() ? RunRecord() : recent[below(static_cast<int>(recent.size()))];
        const std::string task = fmt::format("t{}", below(3));
        const Date today = dateAt(now, {});
        const std::vector<std::function<bool()>> actions{
            [&] { return scheduler->trigger(pipeline, {}, actor()).has_value(); },
            [&] { return scheduler->setPaused(pipeline, oneIn(3), actor()).has_value(); },
            [&] { return scheduler->cancel(run.context.id, actor()).has_value(); },
            [&] {
                return scheduler->retry(run.context.id, oneIn(2) ? Arguments() : Arguments{task}, {}, actor())
                    .has_value();
            },
            [&] {
                return scheduler
                    ->mark(run.context.id, task,
                           oneOf({TaskState::Succeeded, TaskState::Failed, TaskState::Skipped}), "x", actor())
                    .has_value();
            },
            [&] {
                return oneIn(4) &&
                       scheduler
                           ->backfill(
                               pipeline,
                               {.dates = {today - 1, today - 1}, .only = Only::Unsuccessful, .parallel = 1},
                               actor())
                           .has_value();
            },
            [&] { return scheduler->cancelBackfill(run.backfill, actor()).has_value(); }};
        m_actionsDone += actions[below(static_cast<int>(actions.size()))]() ? 1 : 0;
    }

    void setFaults(bool mayHaveAny) {
        Sqlite& database = state.database();
        must(database.run("PRAGMA query_only = 0"));
        must(database.run("DROP TRIGGER IF EXISTS full"));
        const int fault = mayHaveAny ? below(8) : -1;
        machine.isDiskFull = fault == 0;
        if (fault == 1) {
            must(database.run("CREATE TEMP TRIGGER full BEFORE INSERT ON events WHEN new.id % 5 = 0 BEGIN "
                              "SELECT raise(FAIL, 'full'); END"));
        }
        must(database.run(fault == 2 ? "PRAGMA query_only = 1" : "PRAGMA query_only = 0"));
    }

    void takeRandomStep() {
        now += 1ms;
        const int choice = below(100);
        if (choice < 50 && !machine.live.empty()) {
            machine.end(*std::next(machine.live.begin(), below(static_cast<int>(machine.live.size()))),
                        oneOf({Outcome::Succeeded, Outcome::Succeeded, Outcome::Succeeded, Outcome::Succeeded,
                               Outcome::Failed, Outcome::Refused, Outcome::Skipped}));
        } else if (choice < 70) {
            now += below(1200) * 1s;
        } else if (choice < 88) {
            operate();
        } else if (choice < 90) {
            now += (below(20) - 5) * 1h;
        } else if (choice < 92) {
            oneIn(4) ? files.pipeline(nameAt(below(pipelineCount)), "tasks: [")
                     : writePipeline(below(pipelineCount), true);
            reload();
        } else if (choice < 97) {
            setFaults(true);
        } else {
            if (oneIn(3)) {
                machine.reboot(oneIn(2));
            }
            throw Crash();
        }
    }

    // Each crash may be followed by another in the recovery from it.
    void survive(const std::function<void()>& work) {
        for (bool isFirst = true;; isFirst = false) {
            try {
                isFirst ? work() : restart();
                settle();
                settle();
                return;
            } catch (const Crash&) {
                ++m_crashes;
            }
        }
    }

    void checkEverySlotIsAccountedFor(int pipeline, Instant since) {
        const std::string name = nameAt(pipeline);
        std::multiset<Instant> ran;
        for (const RunRecord& run : must(state.runs().list({.pipeline = name}))) {
            if (run.trigger == Trigger::Schedule) {
                ran.insert(run.context.slot);
            }
        }
        const auto skipped = must(state.pipelines().skipped(name, INT64_MAX, INT64_MAX));
        const Timetable timetable{must(Timetable::parseRule(m_schedules[pipeline]))};
        const Instant cursor = must(state.pipelines().all()).at(name).cursor.value();
        for (Instant slot = timetable.next(since).value(); slot <= cursor;
             slot = timetable.next(slot).value()) {
            const auto skip = std::ranges::find_if(
                skipped, [&](const auto& range) { return range.first <= slot && slot <= range.last; });
            ASSERT_TRUE(ran.count(slot) == 1 || (ran.count(slot) == 0 && skip != skipped.end()))
                << name << " " << formatInstant(slot, {});
        }
        for (const SkippedSlots& range :
             static_cast<Missed>(pipeline) == Missed::All ? skipped : std::vector<SkippedSlots>()) {
            ASSERT_THAT(range.reason, testing::AnyOf("the pipeline was paused", "a backfill has its run"));
        }
    }

    std::mt19937 m_random{static_cast<unsigned>(GetParam())};
    int m_slots = 1 + below(4);
    std::vector<int> m_maxRuns;
    std::vector<std::string> m_schedules;
    std::set<AttemptId> m_everStarted;
    int m_crashes = 0;
    int m_actionsDone = 0;
};

TEST_P(Simulation, HoldsItsInvariants) {
    files.settings(fmt::format("slots: {}\npools: {{small: 1}}", m_slots));
    for (int pipeline = 0; pipeline < pipelineCount; ++pipeline) {
        m_maxRuns.push_back(1 + below(2));
        m_schedules.emplace_back(oneOf({"0 * * * *", "every 2h", "0 30 0/3 * * ?"}));
        writePipeline(pipeline, true);
    }
    const Instant since = now;
    restart();
    must(failOnAny(project.value().allProblems()));
    settle();
    machine.onStart = [&](const Attempt& attempt) { checkStart(attempt); };
    machine.onTouch = [&] {
        if (oneIn(80)) {
            throw Crash();
        }
    };
    for (int step = 0; step < 1500 && !HasFailure(); ++step) {
        survive([&] { takeRandomStep(); });
        checkLimits();
    }

    machine.onTouch = [] {};
    setFaults(false);
    for (int pipeline = 0; pipeline < pipelineCount; ++pipeline) {
        checkEverySlotIsAccountedFor(pipeline, since);
        writePipeline(pipeline, false);
    }
    reload();
    for (int pipeline = 0; pipeline < pipelineCount; ++pipeline) {
        must(scheduler->setPaused(nameAt(pipeline), false, actor()));
    }
    for (int round = 0; round < 2000 && !must(state.runs().unfinished()).empty(); ++round) {
        pass(30min);
        finishAll();
    }
    EXPECT_THAT(must(state.runs().unfinished()), testing::IsEmpty());
    EXPECT_EQ(scheduler->plan().slots().used + std::ssize(machine.live) + scheduler->queue().waitingCount(),
              0);
    // The run must have been eventful for the above to mean anything.
    EXPECT_GT(std::min({m_crashes, m_actionsDone, static_cast<int>(m_everStarted.size())}), 20);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Simulation, testing::Range(1, 41));

} // namespace
} // namespace penstock
