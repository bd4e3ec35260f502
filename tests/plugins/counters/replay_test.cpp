#include "plugins/counters/counter_engine.h"
#include "plugins/counters/store/checkpoint.h"
#include "tests/plugins/counters/counted_project.h"
#include "tests/plugins/counters/memory_store.h"
#include "tests/support/results.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr std::string_view entry =
    R"({"logs": "*.log", "time": "ts", "key": "url", "metric": "event", "distinct": "uid",
                              "windows": {"minute": "forever", "day": "forever"}})";

/// Two batches, of which the first leaves tallies waiting in heads and the second moves them to pages.
class Scene {
public:
    Scene() {
        project->folder->write("first.log", linesFrom(0, 3));
        must(tail(project));
        project->folder->write("second.log", linesFrom(3, 130));
    }

    static Result<void> tail(const std::shared_ptr<MemoryProject>& where) {
        return must(counters::openCounter("c", where))->tail({.untilIdle = true}, {});
    }

    /// Whether the tailer came to that write.
    bool crashBeforeWrite(int number) {
        project->beforeWrite = [&] {
            return --number < 0 ? fail(Error::Kind::Unreachable, "crash") : Result<void>();
        };
        const bool hasCrashed = !tail(project);
        project->beforeWrite = [] { return Result<void>(); };
        return hasCrashed;
    }

    Json get(const std::string& window) const {
        return must(parseJson(must(must(counters::openCounter("c", project))
                                       ->ask("get", {{"key", "a.example/0"}, {"window", window}}))));
    }

    std::string figures() const {
        const auto counter = must(counters::openCounter("c", project));
        std::string text = at(must(parseJson(must(counter->ask("top", {{"metric", "like"}})))), "/top");
        for (const std::string key : {"a.example/0", "a.example/1", "a.example"}) {
            for (const std::string window : {"minute", "day"}) {
                const std::string answer = must(counter->ask("get", {{"key", key}, {"window", window}}));
                text += answer.substr(0, answer.find("complete_to"));
            }
        }
        return text;
    }

    static std::string linesFrom(int first, int end) {
        std::string lines;
        for (int event = first; event < end; ++event) {
            lines += eventLine(Instant(1'714'564'800s + event % 16 * 1min),
                               event % 5 == 4 ? "a.example/1" : "a.example/0", "like", std::to_string(event));
        }
        return lines;
    }

    std::shared_ptr<MemoryProject> project = std::make_shared<MemoryProject>(entry);
};

std::string undisturbed() {
    const Scene scene;
    must(Scene::tail(scene.project));
    EXPECT_EQ(at(scene.get("day"), "/series"),
              R"([{"start":"2024-05-01T00:00:00+00:00","totals":{"like":104},"distinct":104}])");
    return scene.figures();
}

TEST(CounterReplay, ACrashBeforeAnyWriteAndAnotherInItsReplayChangeNothing) {
    const std::string expected = undisturbed();
    int write = 0;
    for (;; ++write) {
        Scene scene;
        if (!scene.crashBeforeWrite(write)) {
            break;
        }
        // Meanwhile readers see the key as it was or as it will be.
        EXPECT_THAT(at(scene.get("day"), "/series/0/totals/like"), testing::AnyOf("3", "104")) << write;
        scene.crashBeforeWrite(write * 7 % 11);
        must(Scene::tail(scene.project));
        EXPECT_EQ(scene.figures(), expected) << write;
    }
    EXPECT_GT(write, 20);
}

TEST(CounterReplay, GoesByTheSettingsThatTheFlushBeganWith) {
    Scene scene;
    ASSERT_TRUE(scene.crashBeforeWrite(10));
    scene.project->configure(replaceAll(entry, R"("key": "url")", R"("key": "uid")"));
    must(Scene::tail(scene.project));
    EXPECT_EQ(scene.figures(), undisturbed());
}

TEST(CounterReplay, CountsNothingTwiceWhenItsBytesAreGone) {
    // By then the pages are written, and the heads are not.
    Scene scene;
    scene.project->beforeWrite = [&] {
        return (*scene.project->rows)["day"].size() >= 6 ? fail(Error::Kind::Unreachable, "crash")
                                                         : Result<void>();
    };
    ASSERT_FALSE(Scene::tail(scene.project));
    scene.project->beforeWrite = [] { return Result<void>(); };
    ASSERT_EQ(at(scene.get("day"), "/totals/like") + " " + at(scene.get("day"), "/series/0/totals/like"),
              "3 104");
    scene.project->folder->write("second.log", Scene::linesFrom(130, 131));
    must(Scene::tail(scene.project));
    EXPECT_EQ(at(scene.get("day"), "/series/0/totals/like"), "105");
    EXPECT_THAT(must(must(counters::openCounter("c", scene.project))->ask("status", {})),
                HasSubstr("EventsLost"));
}

TEST(CounterReplay, ATailerThatWakesBeforeAnyWriteUndoesNothingOfItsSuccessors) {
    const auto finished = [](int pauseAt) {
        Scene scene;
        const auto successor = scene.project->twin();
        scene.project->beforeWrite = [&] {
            if (pauseAt-- == 0) {
                // As if it had been silent for long.
                for (auto& [key, row] : (*scene.project->rows)["extra"]) {
                    if (key.starts_with("tailer:")) {
                        auto checkpoint = must(counters::parseCheckpoint(row));
                        checkpoint.heard -= 1h;
                        row = toRow(checkpoint);
                    }
                }
                must(Scene::tail(successor));
                scene.project->folder->write("third.log", Scene::linesFrom(130, 140));
                must(Scene::tail(successor));
            }
            return Result<void>();
        };
        std::ignore = Scene::tail(scene.project);
        return scene.figures();
    };
    const std::string expected = finished(0);
    EXPECT_THAT(expected, HasSubstr(R"("totals":{"like":140},"distinct":140)"));
    for (int write = 1; write < 22; ++write) {
        EXPECT_EQ(finished(write), expected) << write;
    }
}

} // namespace
} // namespace penstock
