#include "tests/cluster/hbase_test.h"
#include "tests/support/test_daemon.h"
#include "tests/support/test_serving.h"

#include <csignal>
#include <mutex>
#include <thread>

namespace penstock {
namespace {

using testing::IsEmpty;
using testing::StartsWith;

/// An application that reads one row again and again.
class SteadyReader {
public:
    SteadyReader(ServingClient client, std::string target, std::string expected)
        : m_thread([this, client = std::move(client), target = std::move(target),
                    expected = std::move(expected)](const std::stop_token& stop) mutable {
              for (; !stop.stop_requested(); ++m_reads) {
                  if (std::string answer = client.get(target); trimmed(answer) != expected) {
                      m_wrongAnswers.push_back(std::move(answer));
                  }
              }
          }) {}

    void awaitMoreReads() const {
        waitUntil("more reads are answered", [this, goal = m_reads + 100] { return m_reads >= goal; });
    }

    std::vector<std::string> stopAndGiveWrongAnswers() {
        m_thread = {};
        return m_wrongAnswers;
    }

private:
    std::atomic<int> m_reads;
    std::vector<std::string> m_wrongAnswers;
    std::jthread m_thread;
};

/// Replicates both ways with the shared cluster.
RealHBase& pairedHBase() {
    static const TempFolder folder;
    static RealHBase cluster(folder.path() / "east");
    static std::once_flag once;
    std::call_once(once, [] {
        cluster.replicateTo(sharedHBase());
        sharedHBase().replicateTo(cluster);
    });
    return cluster;
}

class HBasePair : public HBaseTest {
protected:
    RealHBase& m_east = pairedHBase();
    RealHBase& m_west = sharedHBase();
};

/// Table `t`, at home on `east`, while the connection's clusters come and go.
class HBaseJoin : public HBasePair {
protected:
    void useClusters(const std::string& east, const std::string& west, std::string_view settings = {}) const {
        serveFrom(fmt::format("{{type: hbase, namespace: joined, failover: true, clusters: {{east: {}{}}}}}",
                              east, west.empty() ? "" : ", west: " + west),
                  fmt::format("timeout: 20s, {}", settings));
    }

    std::string upsert(int id) const {
        return load(fmt::format("SELECT {} AS id, 'a' AS v", id), {"--mode", "upsert"});
    }

    static void awaitStatus(ServingClient& client, const std::string& key, const std::string& status) {
        waitUntil(fmt::format("{} gets {}", key, status),
                  [&] { return client.get("t/rows/" + key).starts_with(status); });
    }

    LoopbackPort m_closed;
    std::string m_down = fmt::format("['{}']", m_closed.address());
};

TEST_F(HBaseJoin, NeverCallsAnOlderRowMissingUntilASync) {
    useClusters(m_east.gateways(), "");
    ASSERT_EQ(load(rows(10)), "+10 -0 =0");
    m_east.ask({"replicate", "joined:" + m_table, "joined:penstock-notes"});
    useClusters(m_east.gateways(), m_west.gateways());
    ASSERT_EQ(upsert(10), "+1 -0 =0");
    EXPECT_EQ(row("99"), "none");

    useClusters(m_down, m_west.gateways());
    {
        const TestServing failedOver(m_project);
        auto client = failedOver.client();
        awaitStatus(client, "10", "200 ");
        EXPECT_THAT(client.get("t/rows/7"), StartsWith("503 "));
    }

    useClusters(m_east.gateways(), m_west.gateways());
    m_project.ok({"switch", "t", "west"});
    const TestServing serving(m_project);
    auto client = serving.client();
    ASSERT_EQ(upsert(11), "+1 -0 =0");
    serving.awaitLog("has lost rows");
    EXPECT_EQ(client.get("t/rows/11"), R"(200 {"v":"a"})");
    for (const char* target : {"t/rows/7", "t/rows", "t/count", "t/versions/7?column=v"}) {
        EXPECT_THAT(client.get(target),
                    testing::AllOf(StartsWith("503 "), HasSubstr("cluster west may lack rows")));
    }
    EXPECT_THAT(client.send("POST", "t/get", R"({"keys": [11, 7]})"), StartsWith("503 "));
    EXPECT_EQ(m_project.call({"get", "t", "7"}).status, 3);

    EXPECT_EQ(load(rows(12)), "+12 -0 =0");
    EXPECT_EQ(client.get("t/rows/7"), R"(200 {"v":"a"})");
    EXPECT_THAT(client.get("t/rows/99"), StartsWith("404 "));
    serving.awaitLog("it is whole again");
}

TEST_F(HBaseJoin, CatchesUpAfterBeingDownAndWaitsToBeVouchedFor) {
    useClusters(m_east.gateways(), m_down, "writable: true");
    ASSERT_EQ(upsert(1), "+1 -0 =0");
    // For all that it could tell, the other had rows.
    EXPECT_EQ(m_project.call({"get", "t", "99"}).status, 3);
    EXPECT_THAT(m_project.ok({"vouch", "t"}), HasSubstr("counts as whole on east"));
    EXPECT_EQ(row("99"), "none");

    useClusters(m_east.gateways(), m_west.gateways(), "writable: true");
    ASSERT_EQ(upsert(2), "+1 -0 =0");
    m_project.ok({"switch", "t", "west"});
    const TestServing serving(m_project);
    auto client = serving.client();
    awaitStatus(client, "1", "200 ");
    client.json("PUT", "t/rows/3", "{}");
    m_project.ok({"vouch", "t", "--cluster", "east"});
    EXPECT_THAT(client.get("t/rows/99"), StartsWith("503 "));
    EXPECT_THAT(client.send("PATCH", "t/rows/99", R"({"v": "b"})"), StartsWith("503 "));

    EXPECT_THAT(m_project.call({"vouch", "t", "--cluster", "wesr"}).err, HasSubstr(R"(did you mean "west")"));
    EXPECT_THAT(m_project.ok({"vouch", "t"}), HasSubstr("counts as whole on west"));
    EXPECT_THAT(client.get("t/rows/99"), StartsWith("404 "));
    EXPECT_THAT(client.send("PATCH", "t/rows/99", R"({"v": "b"})"), StartsWith("404 "));
}

TEST_F(HBaseJoin, NeedsNoVouchingForATableThatBothHadFromTheStart) {
    useClusters(m_east.gateways(), m_west.gateways());
    ASSERT_EQ(upsert(1), "+1 -0 =0");
    EXPECT_EQ(row("99"), "none");
    m_project.ok({"switch", "t", "west"});
    EXPECT_EQ(row("99"), "none");
}

/// It kills `east`, and so comes last. Table `t` is moved by hand, and reads of `f` fail over.
class HBaseSwitch : public HBasePair {
protected:
    HBaseSwitch() {
        const std::string store =
            fmt::format("type: hbase, namespace: pair, clusters: {{east: {}, west: {}}}", m_east.gateways(),
                        m_west.gateways());
        m_project.settings(fmt::format(R"(listen: 127.0.0.1:0
connections: {{s: {{{0}}}, auto: {{{0}, failover: true}}}}
served:
  t: {{store: s, key: id, timeout: 20s, split_keys: ['9']}}
  f: {{store: auto, key: id, table: t, timeout: 4s}}
  marks.*: {{store: s, key: id}}
probes: {{s: {{enabled: false}}, auto: {{connection: auto, every: 2s, timeout: 20s}}}})",
                                       store));
    }

    /// Gives each cluster a row that is not replicated, by which a reader shows where it reads.
    void markClusters() {
        for (const auto& [cluster, name] : {std::pair(&m_east, "east"), std::pair(&m_west, "west")}) {
            cluster->ask({"create", "pair:marks.a", "dim", "2"});
            cluster->ask({"put", "pair:marks.a", "dim", "1", "cluster", name});
        }
    }

    Json lastProbe() const {
        for (const Json& probe : m_project.json({"probes"}).as_array()) {
            if (at(probe, "/probe") == "auto" && !probe.at("last").is_null()) {
                return probe.at("last");
            }
        }
        return JsonObject{{"figures", JsonObject()}};
    }
};

TEST_F(HBaseSwitch, GoesOnReadingAndLoadingWhenTheFirstClusterDies) {
    EXPECT_EQ(load(rows(1000)), "+1000 -0 =0");
    markClusters();
    waitUntil("the rows are replicated", [&] { return m_west.cells("pair:t").as_object().size() == 1000; });

    const TestDaemon daemon(m_project);
    waitUntil("both clusters are probed", [&] { return !lastProbe().at("figures").as_object().empty(); });
    const JsonObject figures = lastProbe().at("figures").as_object();
    EXPECT_EQ(at(figures, "/east_gateways_up") + " " + at(figures, "/west_gateways_up"), "1 2");
    EXPECT_GT(figures.at("east_lag_seconds").to_number<double>(), 0);
    EXPECT_GT(figures.at("west_lag_seconds").to_number<double>(), 0);
    // 889 of the keys come before "9".
    EXPECT_EQ(at(figures, "/region_skew"), "1.778");

    // One serving process is on the daemon's host, and one has only a copy of the settings.
    const TestProject elsewhere;
    elsewhere.settings(m_project.read("penstock.yaml"));
    const TestServing near(m_project);
    const TestServing far(elsewhere, {"--connect", daemon.url()},
                          {.environment = {{"PENSTOCK_TOKEN", daemon.ownerToken()}}});
    const auto clientOf = [&](const TestServing& serving) {
        return ServingClient(serving.url(), daemon.ownerToken());
    };
    const auto bothRead = [&](const std::string& cluster) {
        return clientOf(near).get("marks.a/rows/1").contains(cluster) &&
               clientOf(far).get("marks.a/rows/1").contains(cluster);
    };
    const std::string answer = R"(200 {"v":"a"})";
    std::array<SteadyReader, 3> readers{{{clientOf(near), "t/rows/7", answer},
                                         {clientOf(far), "t/rows/7", answer},
                                         {clientOf(near), "f/rows/7", answer}}};
    std::ranges::for_each(readers, &SteadyReader::awaitMoreReads);
    EXPECT_TRUE(bothRead("east"));

    m_project.ok({"switch", "--all", "west", "--store", "s"});
    waitUntil("both processes have switched", [&] { return bothRead("west"); });
    std::ranges::for_each(readers, &SteadyReader::awaitMoreReads);
    // First its gateway is left without a cluster, and hangs. Then that goes too.
    m_east.process().signal(SIGKILL);
    std::ranges::for_each(readers, &SteadyReader::awaitMoreReads);
    m_east.kill();
    std::ranges::for_each(readers, &SteadyReader::awaitMoreReads);
    for (SteadyReader& reader : readers) {
        EXPECT_THAT(reader.stopAndGiveWrongAnswers(), IsEmpty());
    }
    waitUntil("serving and the probe have raised their alerts", [&] {
        const std::string alerts = m_project.ok({"alerts", "--json"});
        return alerts.contains("reads of f have failed over from cluster east") &&
               alerts.contains("reads fail over to west");
    });

    // A load that finds its cluster dead follows the switch.
    m_project.ok({"switch", "t", "--home"});
    m_project.pipeline("p", fmt::format("tasks: {{load: {{transfer: {{from: {{query: \"{}\"}}, to: t}}}}}}",
                                        rows(1000, "'b'")));
    m_project.ok({"trigger", "p"});
    waitUntil("the load waits",
              [&] { return toText(daemon.get("/runs/1/progress")).contains("to fail over"); });
    m_project.ok({"switch", "t", "west"});
    EXPECT_EQ(statesOf(daemon.awaitRun(1)), "load:succeeded");
    EXPECT_EQ(row("7"), R"({"v":"b"})");
}

} // namespace
} // namespace penstock
