#include "core/io/fingerprint.h"
#include "tests/plugins/sources/source_fixture.h"

#include <fcntl.h>
#include <future>
#include <sys/inotify.h>
#include <unistd.h>

namespace penstock {
namespace {

class SourceCache : public SourceFixture {
protected:
    std::vector<std::filesystem::directory_entry> entries() const {
        return must(listFolder(m_cache / "entries"));
    }

    /// Opens a big file, and runs `act` once the reading has begun.
    Error errorIfDuringRead(const std::function<void(const Path&)>& act, const std::stop_token& stop = {}) {
        const Path file = m_project.write("a.csv", "a,b\n" + repeated(repeated("1,x\n", 1000), 3000));
        const Descriptor events(::inotify_init1(IN_CLOEXEC));
        ::inotify_add_watch(events.get(), file.c_str(), IN_ACCESS);
        auto opened = std::async(std::launch::async, [&] { return open("a.csv", "", stop); });
        inotify_event event{};
        EXPECT_GT(::read(events.get(), &event, sizeof event), 0);
        act(file);
        return errorOf(opened.get());
    }
};

TEST_F(SourceCache, ConvertsAFileOnce) {
    m_project.write("a.csv", "a\n1\n");
    const std::string version = must(open("a.csv")).version;
    const Path profile = entries().at(0).path() / "profile.json";
    const std::string identity = must(fileIdentity(profile));
    const OpenSource again = must(open("*.csv"));
    EXPECT_EQ(again.version, version);
    EXPECT_TRUE(again.filesInPlace.empty());
    EXPECT_EQ(must(fileIdentity(profile)), identity);
    EXPECT_EQ(entries().size(), 1U);
}

TEST_F(SourceCache, SeesChangesToTheFileAndTheSettings) {
    const Path file = m_project.write("a.csv", "a\n1\n");
    const auto written = std::filesystem::last_write_time(file);
    const std::string version = must(open("a.csv")).version;
    EXPECT_NE(must(open("a.csv", "nulls: '1'")).version, version);
    EXPECT_EQ(show("a.csv", "nulls: '1'"), "a VARCHAR\nNULL");
    m_project.write("a.csv", "a\n2\n");
    std::filesystem::last_write_time(file, written);
    EXPECT_NE(must(open("a.csv")).version, version);
    EXPECT_EQ(show("a.csv"), "a BIGINT\n2");
}

TEST_F(SourceCache, DropsWhatIsOfNoUseWithoutHarmingAQuery) {
    m_project.write("old.csv", "a\n0\n");
    must(open("old.csv"));
    std::filesystem::last_write_time(entries().at(0),
                                     std::filesystem::file_time_type::clock::now() - std::chrono::days(31));
    m_project.write("gone.csv", "a\n1\n");
    m_project.write("a.csv", "a\n2\n");
    const OpenSource running = must(open("[ag]*.csv"));
    discard(m_project.path() / "gone.csv");
    EXPECT_EQ(csv("a\n3\n"), "a BIGINT\n3");
    EXPECT_EQ(entries().size(), 1U);
    EXPECT_EQ(showQuery(running.files.select), "a BIGINT\n2\n1");
}

TEST_F(SourceCache, RemakesADamagedEntry) {
    m_project.write("a.csv", "a\n1\n");
    for (const char* name : {"0.parquet", "profile.json"}) {
        must(open("a.csv"));
        must(writeFile(entries().at(0).path() / name, ""));
        EXPECT_EQ(show("a.csv"), "a BIGINT\n1");
    }
}

TEST_F(SourceCache, IsSharedByReadersThatStartTogether) {
    m_project.write("a.csv", "a\n" + repeated("1\n", 200'000));
    const auto count = [&] {
        const Path links = m_scratch->plainPath() / uniqueName();
        const auto database = must(DuckDatabase::open({.spillFolder = links}));
        const OpenSource source =
            must(openSource({{}, {}, "a.csv"}, {m_project.path(), m_cache, links}, m_zone, *database, {}));
        return must(database->readAll("SELECT sum(a) FROM (" + source.files.select + ")")).at(0).at(0);
    };
    std::array readers{std::async(std::launch::async, count), std::async(std::launch::async, count),
                       std::async(std::launch::async, count)};
    for (auto& reader : readers) {
        EXPECT_EQ(reader.get(), "200000");
    }
    EXPECT_EQ(entries().size(), 1U);
}

TEST_F(SourceCache, RefusesAFileThatChangesWhileItIsRead) {
    const Error error = errorIfDuringRead(
        [](const Path& file) { must(writeAll(must(openFile(file, O_WRONLY | O_APPEND)).get(), "2", file)); });
    EXPECT_EQ(error.message, "a.csv changed while it was being read");
    EXPECT_TRUE(entries().empty());
}

TEST_F(SourceCache, StopsWhenAskedAndLeavesNothing) {
    std::stop_source stop;
    EXPECT_EQ(errorIfDuringRead([&](const Path&) { stop.request_stop(); }, stop.get_token()).kind,
              Error::Kind::Cancelled);
    EXPECT_TRUE(entries().empty());
    EXPECT_TRUE(must(listFolder(m_cache / "drafts")).empty());
}

} // namespace
} // namespace penstock
