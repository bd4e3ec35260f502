#include "tests/plugins/conformance/row_store_test.h"

#include "core/model/text.h"
#include "tests/support/process.h"

#include <random>
#include <ranges>
#include <set>

namespace penstock {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::ElementsAre;

Rows contentsOf(RowTable& table, const std::vector<std::string>& keysEverUsed) {
    Rows rows;
    const auto values = get(table, keysEverUsed);
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i]) {
            rows[keysEverUsed[i]] = *values[i];
        }
    }
    std::set<std::string> listed;
    for (std::optional<std::string> cursor = ""; cursor && table.traits().listsKeys;) {
        const auto page = must(await<RowTable::KeyPage>(
            [&](auto deadline, const auto& done) { table.listKeys(*cursor, deadline, done); }));
        listed.insert_range(page.keys);
        cursor = page.next;
    }
    EXPECT_TRUE(!table.traits().listsKeys || std::ranges::equal(listed, keysOf(rows)));
    return rows;
}

RowTable::State stateOf(RowTable& table) {
    return must(
        await<RowTable::State>([&](auto deadline, const auto& done) { table.state(deadline, done); }));
}

TEST_P(RowStoreTest, KeepsAnyKeyAndValue) {
    Rows rows{{"", "{}"},
              {"a b\r\n%s*", row("1")},
              {"a/b_c", row("")},
              {"a ", row("'\"\\\n")},
              {"A", row("4")},
              {"a", row("5")},
              {"上海", row(std::string(3 << 20, 'x'))}};
    if (m_store.holdsNulBytes) {
        rows.insert({{"nul\0x"s, row("2")}, {"nul\0y"s, row("\0"s)}});
    }
    const auto table = open("t");
    must(put(*table, rows));
    EXPECT_TRUE(contentsOf(*open("t"), keysOf(rows)) == rows);
    EXPECT_THAT(get(*table, {"a", "absent", "A", "a", "a\0"s}),
                ElementsAre(row("5"), std::nullopt, row("4"), row("5"), std::nullopt));
    EXPECT_THAT(must(await<RowTable::Presence>(
                    [&](auto deadline, const auto& done) { table->has({"a", "b", ""}, deadline, done); })),
                ElementsAre(true, false, true));
}

TEST_P(RowStoreTest, AgreesWithAMapOverRandomWrites) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): replayable
    const auto table = open("t");
    Rows model;
    // SQL stores are slower.
    const int steps = std::ranges::contains(rowStoresUnderTest().schemaless, GetParam()) ? 40 : 12;
    for (int step = 0; step < steps; ++step) {
        Rows rows;
        for (auto count = random() % 3000; count > 0; --count) {
            rows[std::to_string(random() % 30'000)] = row(std::to_string(step));
        }
        std::vector<std::string> keys;
        for (const auto& [key, value] : rows) {
            keys.push_back(key);
            model.erase(key);
        }
        if (step % 4 == 3) {
            must(await<void>([&](auto deadline, const auto& done) { table->remove(keys, deadline, done); }));
        } else {
            must(send(*table, rows));
            model.merge(rows);
        }
    }
    must(barrier(*table));
    const std::vector all(std::from_range, std::views::iota(0, 30'000) | std::views::transform([](int id) {
                                               return std::to_string(id);
                                           }));
    EXPECT_TRUE(contentsOf(*open("t"), all) == model);
}

TEST_P(RowStoreTest, SwapsOnlyRowsThatAreAsExpected) {
    const auto table = open("t");
    must(put(*table, {{"changed", row("1")},
                      {"stale", row("1")},
                      {"taken", row("1")},
                      {"removed", row("1")},
                      {"spared", row("A")},
                      {"emptied", row("1")},
                      {"filled", "{}"},
                      {"blank", "{}"}}));
    const std::vector<RowTable::Swap> swaps{{"changed", row("1"), row("2")},
                                            {"stale", row("0"), row("2")},
                                            {"added", {}, row("2")},
                                            {"taken", {}, row("2")},
                                            {"gone", row("1"), row("2")},
                                            {"removed", row("1"), {}},
                                            {"spared", row("a"), {}},
                                            {"emptied", row("1"), "{}"},
                                            {"filled", "{}", row("2")},
                                            {"blank", {}, row("2")},
                                            {"never", {}, {}}};
    EXPECT_THAT(compareAndSet(*table, swaps),
                ElementsAre(true, false, true, false, false, true, false, true, true, false, true));
    EXPECT_EQ(contentsOf(*open("t"), {std::from_range, swaps | std::views::transform(&RowTable::Swap::key)}),
              (Rows{{"changed", row("2")},
                    {"stale", row("1")},
                    {"added", row("2")},
                    {"taken", row("1")},
                    {"spared", row("A")},
                    {"emptied", "{}"},
                    {"filled", row("2")},
                    {"blank", "{}"}}));
    EXPECT_THAT(compareAndSet(*table, {{"removed", {}, row("3")}}), ElementsAre(true));
}

TEST_P(RowStoreTest, LosesNoChangeAmongRacingWriters) {
    constexpr int writers = 4;
    constexpr int keys = 10;
    constexpr int rounds = 3;
    // Each adds a mark to every row, so they race to create the rows too, and the notes' table.
    const auto addMark = [](const std::optional<std::string>& before) -> Result<std::optional<std::string>> {
        return row((before ? TRY(cellsOf(*before)).at(0).text.value() : "") + "x");
    };
    for (const bool isNotes : {false, true}) {
        const auto reopen = [&] { return isNotes ? openNotes("t", "marks") : open("t"); };
        std::vector<std::unique_ptr<RowTable>> tables(writers);
        std::ranges::generate(tables, reopen);
        std::vector<std::future<void>> running;
        for (const auto& table : tables) {
            running.push_back(std::async(std::launch::async, [&] {
                for (int step = 0; step < keys * rounds; ++step) {
                    must(withBarrier(
                        *table, changeRow(*table, std::to_string(step / rounds), addMark, deadlineIn(60s))));
                }
            }));
        }
        std::ranges::for_each(running, &std::future<void>::get);
        for (int key = 0; key < keys; ++key) {
            EXPECT_THAT(get(*tables.front(), {std::to_string(key)}),
                        ElementsAre(row(std::string(writers * rounds, 'x'))));
        }
    }
}

TEST_P(RowStoreTest, ScansAndCountsRangesOrSaysThatItCannot) {
    const auto table = open("t");
    must(put(*table, {{"c", row("x")}, {"a", row("x")}, {"上", row("y")}, {"b", row("X")}, {"bb", "{}"}}));
    const RowTable::Traits traits = table->traits();
    if (traits.scans) {
        EXPECT_THAT(must(scan(*table, {})), ElementsAre("a", "b", "bb", "c", "上"));
        EXPECT_THAT(must(scan(*table, {"b", "c"})), ElementsAre("b", "bb"));
        EXPECT_THAT(must(scan(*table, {"ba"}, 2)), ElementsAre("bb", "c"));
        EXPECT_THAT(must(scan(*table, {{}, "b"})), ElementsAre("a"));
        EXPECT_THAT(must(scan(*table, {"c", "b"})), ElementsAre());
    } else {
        EXPECT_EQ(errorOf(scan(*table, {})).kind, Error::Kind::Invalid);
    }
    if (traits.counts) {
        EXPECT_EQ(must(count(*table, {})), 5);
        EXPECT_EQ(must(count(*table, {"b", "c"})), 2);
    } else {
        EXPECT_EQ(errorOf(count(*table, {})).kind, Error::Kind::Invalid);
    }
    if (traits.filters) {
        EXPECT_THAT(must(scan(*table, {.filters = {{"v", "x"}}})), ElementsAre("a", "c"));
        EXPECT_EQ(must(count(*table, {"b", {}, {{"v", "x"}}})), 1);
    }
}

TEST_P(RowStoreTest, KeepsNotesApartFromRowsAndFromOtherNotes) {
    const Rows notes{{"1", R"({"a":"1","b c":"上海"})"},
                     {"A", "{}"},
                     {"a", row("")},
                     {std::string(2000, 'k') + "\0"s, row("4")}};
    const auto own = openNotes("t", "one");
    EXPECT_EQ(contentsOf(*own, keysOf(notes)), Rows());
    must(put(*own, notes));
    must(put(*open("t"), {{"2", row("x")}}));
    EXPECT_EQ(contentsOf(*openNotes("t", "one"), keysOf(notes)), notes);
    EXPECT_EQ(contentsOf(*openNotes("t", "other"), {"1", "2"}), Rows());
    EXPECT_EQ(contentsOf(*openNotes("u", "one"), {"1", "2"}), Rows());
    EXPECT_EQ(contentsOf(*open("t"), {"1", "2"}), (Rows{{"2", row("x")}}));
    must(remove(*own, keysOf(notes)));
    EXPECT_EQ(contentsOf(*own, keysOf(notes)), Rows());
}

TEST_P(RowStoreTest, ForgetsNotesAfterTheirTtl) {
    const auto lasting = openNotes("t", "requests", 1h);
    must(put(*lasting, {{"kept", row("x")}}));
    const auto brief = openNotes("t", "requests", 20ms);
    EXPECT_THAT(compareAndSet(*brief, {{"gone", {}, row("x")}}), ElementsAre(true));
    waitUntil("the note expires", [&] { return !get(*brief, {"gone"}).at(0); });
    EXPECT_EQ(contentsOf(*brief, {"kept", "gone"}), (Rows{{"kept", row("x")}}));
    EXPECT_THAT(compareAndSet(*lasting, {{"gone", {}, row("y")}}), ElementsAre(true));
}

TEST_P(RowStoreTest, ShowsInItsStateThatARowWentOrSaysThatItCannot) {
    const auto table = open("t");
    must(put(*table, {{"1", row("x")}}));
    const auto signs = [&] {
        const auto state = stateOf(*open("t"));
        return state.instance.empty() ? "" : state.instance + state.revision + state.census;
    };
    const std::string before = signs();
    EXPECT_EQ(signs(), before);
    must(remove(*table, {"1"}));
    EXPECT_TRUE(before.empty() || signs() != before);
}

INSTANTIATE_TEST_SUITE_P(Connectors, RowStoreTest, testing::ValuesIn(rowStoresUnderTest().all),
                         RowStoreTest::nameOf);

using SchemalessRowStoreTest = RowStoreTest;

TEST_P(SchemalessRowStoreTest, KeepsTablesAndFamiliesApart) {
    must(put(*open("s.t"), {{"1", row("x")}}));
    EXPECT_EQ(contentsOf(*open("s.t", "other"), {"1"}), Rows());
    EXPECT_EQ(contentsOf(*open("s", "t"), {"1"}), Rows());
}

TEST_P(SchemalessRowStoreTest, ForgetsRowsAfterTheirTtl) {
    must(put(*open("t", "dim", 1h), {{"kept", row("x")}}));
    const auto brief = open("t", "dim", 20ms);
    must(put(*brief, {{"gone", row("x")}}));
    waitUntil("the row expires", [&] { return !get(*brief, {"gone"}).at(0); });
    EXPECT_EQ(contentsOf(*brief, {"kept", "gone"}), (Rows{{"kept", row("x")}}));
}

TEST_P(SchemalessRowStoreTest, FindsAndRenewsOnlyRowsThatExist) {
    must(put(*open("t", "dim", 1h), {{"renewed", row("x")}, {"kept", row("x")}}));
    const auto brief = open("t", "dim", 20ms);
    const auto presence = [&](auto call, const std::vector<std::string>& keys) {
        return must(await<RowTable::Presence>(
            [&](auto deadline, const auto& done) { ((*brief).*call)(keys, deadline, done); }));
    };
    EXPECT_THAT(presence(&RowTable::has, {"kept", "absent", "renewed"}), ElementsAre(true, false, true));
    EXPECT_THAT(presence(&RowTable::renew, {"absent", "renewed"}), ElementsAre(false, true));
    must(barrier(*brief));
    waitUntil("the row expires", [&] { return !presence(&RowTable::has, {"renewed"}).at(0); });
    EXPECT_EQ(contentsOf(*brief, {"kept", "absent", "renewed"}), (Rows{{"kept", row("x")}}));
}

INSTANTIATE_TEST_SUITE_P(Connectors, SchemalessRowStoreTest,
                         testing::ValuesIn(rowStoresUnderTest().schemaless), RowStoreTest::nameOf);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(SchemalessRowStoreTest);

} // namespace
} // namespace penstock
