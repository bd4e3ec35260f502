#pragma once

#include "plugins/connectors/hbase/link.h"

namespace penstock::hbase {

/// One HBase cluster, reached through its gateways in turn. Any thread may use it.
class Cluster {
public:
    /// When a call may be made again, through another gateway.
    enum class Repeat {
        Freely,      ///< Even while a slow gateway may still be at it.
        AfterALoss,  ///< Once its connection is lost.
        UnlessBegun, ///< Only if no gateway can have had it.
    };

    Cluster(std::string name, const std::vector<std::string>& addresses);

    const std::string& name() const { return m_name; }
    std::size_t gatewayCount() const { return m_gateways.size(); }
    /// Asks for what HBase itself knows it by.
    Result<std::string> id(Deadline deadline);

    /// Waits for the answer. A gateway that fails is passed over for a while, if there is another.
    Result<void> call(Repeat repeat, Deadline deadline, const GatewayCall& call);
    /// The same through just one gateway, once.
    Result<void> callGateway(std::size_t number, Deadline deadline, const GatewayCall& call);

    /// Whether reads should go here before any other cluster. After `shun`, that is true for just one caller
    /// every few seconds, until `trust`.
    bool isWorthTrying() { return m_standing.isWorthTrying(); }
    void shun() { m_standing.shun(); }
    void trust() { m_standing.trust(); }

private:
    class Standing {
    public:
        bool isWorthTrying();
        void shun();
        void trust() { m_nextTry = Deadline(); }

    private:
        std::atomic<Deadline> m_nextTry;
    };
    struct Gateway {
        std::string address;
        Standing standing;
        std::mutex mutex;
        std::vector<std::unique_ptr<Link>> idle;
    };
    enum class Outcome { Answered, NotBegun, Lost, TimedOut };

    static std::unique_ptr<Link> takeLink(Gateway& gateway);
    std::pair<Outcome, Result<void>> attempt(Gateway& gateway, Deadline deadline, const GatewayCall& call);

    std::string m_name;
    std::vector<Gateway> m_gateways;
    std::atomic<std::size_t> m_turn;
    Standing m_standing;
};

using Clusters = std::vector<std::shared_ptr<Cluster>>;

/// The end of an equal share of the time that is left.
inline Deadline shareOf(Deadline deadline, std::size_t shares) {
    const auto now = Clock::now();
    return now + (deadline - now) / static_cast<std::int64_t>(shares);
}

} // namespace penstock::hbase
