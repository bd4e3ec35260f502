#include "core/model/text.h"
#include "core/schedule/timetable.h"
#include "tests/support/results.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace penstock {
namespace {

using namespace std::chrono_literals;

Timetable timetableOf(std::string_view rule, const std::string& zone = "UTC") {
    return {must(Timetable::parseRule(rule)), must(loadTimeZone(zone))};
}

std::string nextThree(const Timetable& timetable, const std::string& after,
                      const std::string& format = "%m-%d %H:%M") {
    std::vector<std::string> slots;
    for (auto slot = timetable.next(must(parseInstant(after))); slot && slots.size() < 3;
         slot = timetable.next(*slot)) {
        slots.push_back(cctz::format(format, *slot, timetable.zone));
    }
    return join(slots, ", ");
}

TEST(Schedule, ReadsDebianAndQuartzFields) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"5/25 9 * * *", "05-01 09:05, 05-01 09:30, 05-01 09:55"},
        {"0 6 10 * sat", "05-04 06:00, 05-10 06:00, 05-11 06:00"},
        {"0 6 */2 * sat", "05-11 06:00, 05-25 06:00, 06-01 06:00"},
        {"0  6\t* * fri-sun", "05-03 06:00, 05-04 06:00, 05-05 06:00"},
        {"0 6 L * *", "05-31 06:00, 06-30 06:00, 07-31 06:00"},
        {"@weekly", "05-05 00:00, 05-12 00:00, 05-19 00:00"},
        {"0 0 6 ? * 2", "05-06 06:00, 05-13 06:00, 05-20 06:00"},
        {"0 0 6 ? * SAT-MON", "05-04 06:00, 05-05 06:00, 05-06 06:00"},
        {"0 0 6 1W * ?", "05-01 06:00, 06-03 06:00, 07-01 06:00"},
        {"0 0 6 ? * WED#5", "05-29 06:00, 07-31 06:00, 10-30 06:00"},
        {"0 0 6 L-2 11,12 ? 2024", "11-28 06:00, 12-29 06:00"},
        {"every 7d", "05-06 00:00, 05-13 00:00, 05-20 00:00"}};
    for (const auto& [rule, slots] : cases) {
        EXPECT_EQ(nextThree(timetableOf(rule), "2024-05-01T00:00:00Z"), slots) << rule;
    }
    EXPECT_EQ(nextThree(timetableOf("every 6h", "Asia/Kolkata"), "2024-05-01T00:00:00Z"),
              "05-01 06:00, 05-01 12:00, 05-01 18:00");
}

TEST(Schedule, SaysWhatIsWrong) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"daily", "is not a schedule"},      {"60 * * * *", "the minute is from 0 to 59"},
        {"0 9-3 * * *", "runs backwards"},   {"0 0 31 6 *", "never comes"},
        {"0 0 6 * * *", "? in exactly one"}, {"*/0 * * * *", "the step is from 1"},
        {"0 0 6 ? * 0", "is from 1 to 7"},   {"1,,2 * * * *", "the minute"},
        {"every 1ms", "shortest interval"}};
    for (const auto& [rule, message] : cases) {
        EXPECT_THAT(errorOf(Timetable::parseRule(rule)).message, testing::HasSubstr(message)) << rule;
    }
}

TEST(Schedule, FollowsDebianOverClockChanges) {
    const auto inBerlin = [](const char* rule, const char* after) {
        return nextThree(timetableOf(rule, "Europe/Berlin"), after, "%d %H:%M%z");
    };
    EXPECT_EQ(inBerlin("20,40 2 * * *", "2024-03-31T00:00:00Z"),
              "31 03:00+0200, 01 02:20+0200, 01 02:40+0200");
    EXPECT_EQ(inBerlin("20 * * * *", "2024-03-31T00:00:00Z"), "31 01:20+0100, 31 03:20+0200, 31 04:20+0200");
    EXPECT_EQ(inBerlin("20 2 * * *", "2024-10-26T22:00:00Z"), "27 02:20+0200, 28 02:20+0100, 29 02:20+0100");
    EXPECT_EQ(inBerlin("*/40 2 * * *", "2024-10-27T00:10:00Z"),
              "27 02:40+0200, 27 02:00+0100, 27 02:40+0100");
}

TEST(Schedule, AgreesWithWatchingTheWallClock) {
    EXPECT_TRUE(rc::check([] {
        const int step = *rc::gen::inRange(1, 60);
        const int hour = *rc::gen::inRange(0, 4);
        const auto [zone, day] = *rc::gen::element(
            std::pair{"America/Havana", "2023-11-04"}, std::pair{"America/Havana", "2024-03-09"},
            std::pair{"Australia/Lord_Howe", "2023-04-01"}, std::pair{"Europe/Berlin", "2023-10-28"});
        const Timetable timetable = timetableOf(fmt::format("*/{} {} * * *", step, hour), zone);
        const Instant start = startOfDay(must(parseDate(day)), timetable.zone);
        Instant previous = start;
        for (Instant time = start + 1min; time < start + 72h; time += 1min) {
            if (const auto civil = cctz::convert(time, timetable.zone);
                civil.hour() == hour && civil.minute() % step == 0) {
                RC_ASSERT(timetable.next(previous) == time);
                RC_ASSERT(timetable.last(start, time + 30s) == time);
                previous = time;
            }
        }
    }));
}

TEST(Schedule, KeepsToItsDatesAndCalendar) {
    Setting file;
    file.set("holidays", Setting::scalar("2024-05-01..2024-05-09"));
    file.set("workdays", Setting::scalar("2024-05-11"));
    Timetable timetable = timetableOf("0 6 * * *");
    timetable.calendar = std::make_shared<const Calendar>(file);
    EXPECT_EQ(nextThree(timetable, "2024-05-01T00:00:00Z"), "05-10 06:00, 05-11 06:00, 05-13 06:00");
    timetable.start = Date(2024, 5, 14);
    timetable.end = Date(2024, 5, 15);
    EXPECT_EQ(nextThree(timetable, "2024-05-01T00:00:00Z"), "05-14 06:00, 05-15 06:00");
}

} // namespace
} // namespace penstock
