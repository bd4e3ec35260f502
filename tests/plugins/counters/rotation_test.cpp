#include "tests/plugins/counters/counted_project.h"

#include <csignal>

namespace penstock {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

struct CounterLogs : testing::Test {
    void SetUp() override {
        project.append(log, someLines(30));
        project.count();
        project.append(log, someLines(5));
    }

    void expectAllCounted(std::int64_t events) const {
        // A second run must find nothing new.
        for (int run = 0; run < 2; ++run) {
            project.count();
            EXPECT_EQ(project.events(), events);
        }
        EXPECT_EQ(project.problems(), "");
    }

    CountedProject project{"flush: 20ms"};
    Path log = "logs/app.log";
};

struct MovedLog : CounterLogs, testing::WithParamInterface<const char*> {};

TEST_P(MovedLog, IsFinishedWhereverItWentWhileTheTailerWasDown) {
    project.rename(log, GetParam());
    project.append(log, someLines(2));
    expectAllCounted(37);
}

INSTANTIATE_TEST_SUITE_P(Counters, MovedLog,
                         testing::Values("logs/app-1.log", "logs/app.log.1", "logs/yesterday", "logs/old/app",
                                         "attic/app"));

TEST_F(CounterLogs, ACopyAndATruncationLoseNothing) {
    for (const char* const copy : {"logs/app.log.1", "logs/app-2.log", "logs/kept"}) {
        project.append(log, someLines(30));
        project.count();
        project.append(log, someLines(1));
        project.write(copy, project.read(log));
        project.write(log, someLines(40));
        project.count();
    }
    expectAllCounted(35 + 3 * 71);
}

TEST_F(CounterLogs, ACopyIsNotCountedWhileItsOriginalStands) {
    project.write("logs/app.log.1", project.read(log));
    expectAllCounted(35);
}

TEST_F(CounterLogs, WhatCameBetweenTheCopyAndTheTruncationIsCountedOnce) {
    const std::string copied = project.read(log);
    project.append(log, someLines(3));
    project.count();
    project.write("logs/app.log.1", copied);
    project.write(log, someLines(1));
    expectAllCounted(39);
}

TEST_F(CounterLogs, FilesThatCameAndWentUnseenAreCountedPackedOrNot) {
    project.rename(log, "logs/app.log.3");
    project.append("logs/app.log.2", someLines(7));
    project.append("logs/app.log-20240131", someLines(1));
    project.append("logs/app.log.tmp", someLines(100));
    ASSERT_EQ(
        runProgram({"gzip", project.path() / "logs/app.log.3", project.path() / "logs/app.log.2"}).status, 0);
    expectAllCounted(43);
}

TEST_F(CounterLogs, RotatedFilesFromBeforeCountingBeganAreLeft) {
    std::filesystem::last_write_time(project.write("logs/app.log.1", someLines(9)),
                                     std::filesystem::file_time_type::clock::now() - 1h);
    expectAllCounted(35);
}

TEST_F(CounterLogs, AFileReplacedByALongerVersionGoesOn) {
    const Process tailer(project.tailer());
    project.awaitEvents(35);
    project.write("draft", project.read(log) + someLines(4));
    project.rename("draft", log);
    project.awaitEvents(39);
    EXPECT_EQ(project.events(), 39);
}

TEST_F(CounterLogs, AFileThatIsDeletedOrRenamedUnderItsWriterIsFinished) {
    Process tailer(project.tailer());
    project.awaitEvents(35);
    tailer.signal(SIGSTOP);
    project.append(log, someLines(2));
    std::filesystem::remove(project.path() / log);
    project.append(log, someLines(1));
    tailer.signal(SIGCONT);
    project.awaitEvents(38);
    project.rename(log, "logs/former");
    project.append(log, someLines(1));
    project.awaitEvents(39);
    project.append("logs/former", someLines(1));
    project.awaitEvents(40);
    EXPECT_EQ(project.events(), 40);
    EXPECT_EQ(project.problems(), "");
}

TEST_F(CounterLogs, BytesThatAreGoneRaiseAnAlertAndTheirSuccessorIsCounted) {
    std::filesystem::remove(project.path() / log);
    project.append(log, someLines(50));
    EXPECT_THAT(project.count(), HasSubstr("app.log was removed"));
    EXPECT_EQ(project.events(), 80);
    EXPECT_EQ(project.problems(), "EventsLost");
}

TEST_F(CounterLogs, AFileThatCameAndWentUnderAnUnknownNameRaisesAnAlert) {
    project.rename(log, "logs/old/app.log.2");
    project.append("logs/old/app.log.1", someLines(3));
    std::filesystem::last_write_time(project.path() / "logs/old/app.log.1",
                                     std::filesystem::file_time_type::clock::now() + 1s);
    EXPECT_THAT(project.count(), HasSubstr("app.log.1 may be a log that came and went"));
    EXPECT_EQ(project.events(), 35);
    EXPECT_EQ(project.problems(), "EventsLost");
}

TEST_F(CounterLogs, ATruncationWithoutACopyRaisesAnAlert) {
    project.write(log, someLines(50));
    project.count();
    EXPECT_EQ(project.events(), 80);
    EXPECT_EQ(project.problems(), "EventsLost");
}

TEST_F(CounterLogs, AFileThatComesBackIsNotCountedAgain) {
    const TempFolder elsewhere;
    const Path away = elsewhere.write("deep/down/app", project.read(log));
    std::filesystem::remove(project.path() / log);
    project.count();
    std::filesystem::copy_file(away, project.path() / "logs/restored.log");
    project.count();
    EXPECT_EQ(project.events(), 35);
}

TEST_F(CounterLogs, FilesThatStartAlikeAreEachCounted) {
    project.append("logs/other.log", project.read(log) + someLines(1));
    expectAllCounted(71);
}

TEST_F(CounterLogs, AHalfWrittenLineWaitsForItsEnd) {
    const std::string line = someLines(1);
    project.append(log, line.substr(0, 20));
    EXPECT_THAT(project.count(), HasSubstr("has no line break"));
    EXPECT_EQ(project.events(), 35);
    project.append(log, line.substr(20, line.size() - 21));
    expectAllCounted(36);
    project.append(log, "\n" + someLines(1));
    expectAllCounted(37);
}

TEST_F(CounterLogs, AHoleLeftByATruncationIsPassedOver) {
    project.append("logs/holed.log", std::string(3 << 20, '\0') + someLines(2));
    expectAllCounted(37);
}

TEST_F(CounterLogs, APatternFindsFilesAtAnyDepthAndOneThatIsDroppedIsLetGo) {
    project.configure("logs: 'deep/**/*.jsonl'");
    project.append("deep/a.jsonl", someLines(1));
    project.append("deep/b/c/_d.jsonl", someLines(1));
    expectAllCounted(32);
}

TEST_F(CounterLogs, AFolderAndAStarMatchEveryFileInIt) {
    for (const std::string pattern : {"logs", "logs/", "logs/*", "logs/**"}) {
        project.configure("logs: " + pattern);
        expectAllCounted(35);
    }
}

TEST_F(CounterLogs, MoreFilesThanCanBeOpenAtOnceAreAllCounted) {
    project.configure("logs: logs");
    Arguments packing{"gzip"};
    for (int file = 0; file < 600; ++file) {
        project.append(fmt::format("logs/plain{}", file), someLines(1));
        packing.push_back(project.write(fmt::format("logs/packed{}", file), someLines(1)));
    }
    ASSERT_EQ(runProgram(packing).status, 0);
    Arguments limited{"prlimit", "--nofile=512"};
    limited.append_range(project.command({"counters", "run", "c", "--until-idle"}));
    EXPECT_EQ(runProgram(limited).status, 0);
    EXPECT_EQ(project.events(), 1235);
}

TEST_F(CounterLogs, ADamagedFileIsNamedAndHoldsNoOtherUp) {
    project.write("logs/bad.log", "\x1f\x8b not what gzip writes");
    const Output output = project.call({"counters", "run", "c", "--until-idle"});
    EXPECT_EQ(output.status, 1);
    EXPECT_THAT(output.err, HasSubstr("bad.log: it is damaged or cut short"));
    EXPECT_EQ(project.events(), 35);
}

} // namespace
} // namespace penstock
