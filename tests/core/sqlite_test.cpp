#include "core/io/sqlite.h"
#include "tests/support/results.h"
#include "tests/support/temp_folder.h"

#include <gtest/gtest.h>

namespace penstock {
namespace {

std::int64_t sumOf(Sqlite& database) {
    std::int64_t sum = 0;
    must(database.run("SELECT total(a) FROM t", {}, [&](const SqliteRow& row) -> Result<void> {
        sum = row.integer(0);
        return {};
    }));
    return sum;
}

TEST(Sqlite, AppliesTheMissingMigrationsAllOrNone) {
    const TempFolder folder;
    const Path file = folder.path() / "a.db";
    std::vector<std::string> migrations{"CREATE TABLE t (a); INSERT INTO t VALUES (1)"};
    must(Sqlite::open(file, migrations));
    migrations.insert(migrations.end(), {"INSERT INTO t VALUES (10)", "nonsense"});
    EXPECT_FALSE(Sqlite::open(file, migrations));
    migrations.pop_back();
    Sqlite database = must(Sqlite::open(file, migrations));
    EXPECT_EQ(sumOf(database), 11);
}

TEST(Sqlite, KeepsNothingOfAFailedTransaction) {
    const TempFolder folder;
    Sqlite database =
        must(Sqlite::open(folder.path() / "a.db", std::vector<std::string>{"CREATE TABLE t (a)"}));
    EXPECT_FALSE(database.transact([&]() -> Result<void> {
        TRY(database.run("INSERT INTO t VALUES (1)"));
        return fail("no");
    }));
    EXPECT_EQ(sumOf(database), 0);
}

} // namespace
} // namespace penstock
