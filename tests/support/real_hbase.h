#pragma once

#include "core/model/json.h"
#include "tests/support/loopback_port.h"
#include "tests/support/process.h"

#include <deque>

namespace penstock {

/// An HBase cluster of our own on loopback: one process for its master, region server and ZooKeeper, and one
/// for each Thrift2 gateway. It takes some seconds to start, so tests share one.
class RealHBase {
public:
    struct Options {
        std::size_t gateways = 1;
        /// Java's optimising compiler repays its own work only over minutes of load.
        bool isOptimised = false;
        bool outlivesUs = false;
    };

    /// It works in `folder`, and gateway N in `gatewayFolder(N)`.
    RealHBase(Path folder, Options options);
    explicit RealHBase(Path folder) : RealHBase(std::move(folder), {}) {}

    /// As a power cut would.
    void kill();
    void killGateway(std::size_t number) { m_gateways.at(number).process.reset(); }
    /// On the port that it had.
    void restartGateway(std::size_t number);
    /// For other clients than Penstock. Gives its port.
    std::string addThrift1Gateway();
    /// Has it send `other` all that is written to families whose scope is 1.
    void replicateTo(const RealHBase& other) const;

    const Process& process() const { return *m_server; }
    const Process& gateway(std::size_t number) const { return *m_gateways.at(number).process; }
    /// Where a table of the default namespace has its files.
    Path folderOf(const std::string& table) const { return m_folder / "data/hbase/data/default" / table; }
    Path gatewayFolder(std::size_t number) const;
    std::string gatewayAddress(std::size_t number) const { return m_gateways.at(number).port.address(); }
    /// Their addresses, as a JSON array.
    std::string gateways() const;
    /// The settings of a connection to it, as JSON, which is also YAML. The cluster is called `main`.
    std::string connection() const;

    /// Runs a command of hbase/Client.java, which uses HBase's own client, and gives its answer.
    Json ask(const std::vector<std::string>& command) const;
    /// The family's cells as that client sees them: `{ROW: {COLUMN: TEXT}}`.
    Json cells(const std::string& table, const std::string& family = "dim") const {
        return ask({"cells", table, family});
    }

private:
    struct Gateway {
        std::string program = "org.apache.hadoop.hbase.thrift2.ThriftServer";
        LoopbackPort port;
        std::unique_ptr<Process> process;
    };

    void writeSettings() const;
    std::vector<std::string> java(const Path& folder, const std::vector<std::string>& arguments) const;
    void launchGateway(std::size_t number);
    void awaitGateway(std::size_t number) const;

    Path m_folder;
    Options m_options;
    LoopbackPort m_zooKeeperPort;
    std::unique_ptr<Process> m_server;
    std::deque<Gateway> m_gateways;
};

} // namespace penstock
