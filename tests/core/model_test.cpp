#include "core/model/limit.h"
#include "core/model/secret_mask.h"
#include "core/model/text.h"
#include "core/model/time.h"
#include "tests/support/results.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace penstock {
namespace {

using namespace std::chrono_literals;

TEST(Limit, ComparesWithoutRounding) {
    const Limit share = must(Limit::parse("0.1%"));
    EXPECT_FALSE(share.isExceededBy(9'000'000'000'000'000, 9'000'000'000'000'000'000));
    EXPECT_TRUE(share.isExceededBy(9'000'000'000'000'001, 9'000'000'000'000'000'000));
    EXPECT_TRUE(must(Limit::parse("5")).isExceededBy(6, 1'000'000));
    for (const char* text : {"", "%", "0.05", "-1", "101%", "1e3", "1.2.3%"}) {
        EXPECT_FALSE(Limit::parse(text)) << text;
    }
}

TEST(Limit, ShowsOnlyNoneAsZeroAndOnlyAllAsAHundred) {
    EXPECT_EQ(formatShare(472, 930), "50.75%");
    EXPECT_EQ(formatShare(1, 10'000'000), "0.00001%");
    EXPECT_EQ(formatShare(999'999, 1'000'000), "99.9999%");
}

TEST(Time, ReadsDurations) {
    EXPECT_EQ(must(parseDuration("1h30m")), 90min);
    EXPECT_EQ(must(parseDuration("500ms")), 500ms);
    EXPECT_EQ(must(parseOffset("-14d")), -14 * 24h);
    for (const char* text : {"", "5", "m", "1.5h", "-1s", "99999999999999999999s", "40000d"}) {
        EXPECT_FALSE(parseDuration(text)) << text;
    }
}

TEST(Time, MovesByCalendarDaysOverAClockChange) {
    const TimeZone zone = must(loadTimeZone("America/New_York"));
    const Instant before = must(parseInstant("2024-03-09T06:00:00-05:00"));
    EXPECT_EQ(formatInstant(shifted(before, 24h, zone), zone), "2024-03-10T06:00:00-04:00");
    EXPECT_EQ(formatInstant(shifted(before, 23h, zone), zone), "2024-03-10T06:00:00-04:00");
}

TEST(Time, HasNoNameForTheHostsZone) {
    EXPECT_FALSE(loadTimeZone("localtime"));
    EXPECT_FALSE(loadTimeZone("/etc/localtime"));
}

TEST(Text, CannotSteerATerminal) {
    EXPECT_EQ(printable("a\x1b[2J\n上海").find_first_of("\x1b\n"), std::string::npos);
    EXPECT_EQ(printable("上海"), "上海");
}

TEST(SecretMask, HidesASecretWhereverTheTextBreaks) {
    EXPECT_EQ(SecretMask({"abc", "bcd"}).apply("-abc-ab"), "-***-ab");
    EXPECT_TRUE(rc::check([] {
        const auto letters = rc::gen::container<std::string>(rc::gen::element('a', 'b', 'c'));
        const auto pieces = *rc::gen::container<std::vector<std::string>>(rc::gen::resize(6, letters));
        SecretMask mask({"abca", "cab"});
        std::string shown;
        for (const std::string& piece : pieces) {
            shown += mask.push(piece);
        }
        shown += mask.finish();
        RC_ASSERT(shown == mask.apply(join(pieces, "")));
        RC_ASSERT(shown.find("abca") == std::string::npos && shown.find("cab") == std::string::npos);
    }));
}

} // namespace
} // namespace penstock
