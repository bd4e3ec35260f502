#include "plugins/counters/model/subject.h"
#include "plugins/counters/store/rows.h"
#include "tests/support/results.h"

#include <gtest/gtest.h>

namespace penstock::counters {
namespace {

Sketch sketchOf(int set, int first, int end) {
    std::vector<UserHash> users;
    for (int user = first; user < end; ++user) {
        users.push_back(hashOfUser(std::to_string(set * 1'000'000LL + user)));
    }
    Sketch sketch;
    sketch.add(users);
    return sketch;
}

TEST(CounterSketch, IsExactWhileSmallAndMostlyWithinTwoPercentAfter) {
    EXPECT_EQ(sketchOf(0, 0, 2000).count(), 2000);
    int close = 0;
    int sets = 0;
    for (const int size : {2001, 5000, 20'000, 45'000, 100'000}) {
        for (int round = 0; round < 40; ++round) {
            close += std::abs(sketchOf(++sets, 0, size).count() - size) * 50 <= size ? 1 : 0;
        }
    }
    EXPECT_GE(close * 100, sets * 95);
}

TEST(CounterSketch, MergesToTheSameWhateverThePartsAndHoweverOften) {
    for (const int middle : {0, 10, 1500, 2500, 5990}) {
        Sketch merged = must(parseUsers(toRow(sketchOf(0, 0, middle + 10))));
        merged.add(sketchOf(0, middle, 6000));
        merged.add(sketchOf(0, 0, middle));
        EXPECT_EQ(toRow(merged), toRow(sketchOf(0, 0, 6000))) << middle;
    }
}

// What stores hold must read the same in every later release.
TEST(CounterRows, KeepTheirFormat) {
    const std::string row =
        R"({"v1":"7;28576080;28576081;0=2,1=-12500000000000000000000,;28576081;5;0=1,;1kxH1RWY;"})";
    const Head head = must(parseHead(row));
    EXPECT_EQ(sumText(head.totals.at(1).amount), "-12500000000");
    EXPECT_EQ(head.waiting.at(0).windows, only(Window::Minute) | only(Window::Day));
    EXPECT_EQ(toRow(head), row);
    EXPECT_EQ(toRow(sketchOf(0, 7, 8)), R"({"v1":"1kxH1RWY;"})");
    EXPECT_EQ((Subject{Subject::Kind::Key, "https://a.example/x"}.rowKey("part")),
              "345e58d2example.a partk https://a.example/x");
    EXPECT_FALSE(parseHead(R"({"v2":"7;1;1;;"})"));
}

TEST(CounterKeys, HaveADomainOnlyIfTheyAreUrls) {
    for (const auto& [key, domain] :
         std::map<std::string, std::string>{{"https://A.Example.:443/x", "a.example"},
                                            {"http://u:p@localhost#x", "localhost"},
                                            {"//[::1]:80/", "[::1]"},
                                            {"a.example/?to=http://b.example", "a.example"},
                                            {"a.example?x=1", "a.example"},
                                            {"a.example", ""},
                                            {"/a.html", ""},
                                            {"./a/b", ""},
                                            {"shop/7", ""},
                                            {"a b.c/d", ""}}) {
        EXPECT_EQ(domainOf(key), domain) << key;
    }
}

} // namespace
} // namespace penstock::counters
