#include "plugins/connectors/hbase/cluster.h"

#include "core/model/log.h"
#include "core/model/text.h"

#include <algorithm>
#include <ranges>
#include <re2/re2.h>

namespace penstock::hbase {
namespace {

using apache::thrift::transport::TTransportException;

constexpr std::chrono::seconds shunnedFor(5);

// Java's messages go on to list every try, with its stack.
std::string gistOf(const std::string& message) {
    constexpr std::size_t mostBytes = 400;
    return printable(shortened(validUtf8(message.substr(0, message.find("\n\tat "))), mostBytes));
}

// What cannot be reached goes into alerts, and HBase's messages quote keys, so those name only its
// exceptions.
Failure failureOf(const std::string& cluster, const thrift2::IoError& error) {
    if (!error.canRetry) {
        return fail("HBase cluster {} refused a call: {}", cluster, gistOf(error.message));
    }
    log::info("HBase cluster {}: {}", cluster, gistOf(error.message));
    static const RE2 exceptionName(R"(\b([A-Z][A-Za-z]+Exception)\b)");
    std::string name = "an error";
    RE2::PartialMatch(error.message, exceptionName, &name);
    return fitForAlerts(fail(Error::Kind::Unreachable, "HBase cluster {} answered with {}", cluster, name));
}

} // namespace

bool Cluster::Standing::isWorthTrying() {
    Deadline due = m_nextTry;
    return due == Deadline() ||
           (Clock::now() >= due && m_nextTry.compare_exchange_strong(due, deadlineIn(shunnedFor)));
}

void Cluster::Standing::shun() {
    m_nextTry = deadlineIn(shunnedFor);
}

Cluster::Cluster(std::string name, const std::vector<std::string>& addresses)
    : m_name(std::move(name)), m_gateways(addresses.size()) {
    for (const auto [gateway, address] : std::views::zip(m_gateways, addresses)) {
        gateway.address = address;
    }
}

std::unique_ptr<Link> Cluster::takeLink(Gateway& gateway) {
    const std::scoped_lock lock(gateway.mutex);
    while (!gateway.idle.empty()) {
        auto link = std::move(gateway.idle.back());
        gateway.idle.pop_back();
        if (link->isFresh()) {
            return link;
        }
    }
    return std::make_unique<Link>(gateway.address);
}

std::pair<Cluster::Outcome, Result<void>> Cluster::attempt(Gateway& gateway, Deadline deadline,
                                                           const GatewayCall& call) {
    auto link = takeLink(gateway);
    bool hasBegun = false;
    Result<void> result;
    try {
        link->call(
            [&](thrift2::GatewayClient& client) {
                hasBegun = true;
                call(client);
            },
            deadline);
    } catch (const thrift2::IoError& error) {
        result = failureOf(m_name, error);
    } catch (const TTransportException& error) {
        gateway.standing.shun();
        const bool isLate = error.getType() == TTransportException::TIMED_OUT || Clock::now() >= deadline;
        const std::string reason = isLate     ? "it did not answer in time"
                                   : hasBegun ? "it closed the connection"
                                              : error.what();
        return {!hasBegun ? Outcome::NotBegun
                : isLate  ? Outcome::TimedOut
                          : Outcome::Lost,
                fitForAlerts(fail(Error::Kind::Unreachable, "cannot reach HBase cluster {} through {}: {}",
                                  m_name, gateway.address, reason))};
    } catch (const std::exception& error) {
        return {Outcome::Answered,
                fail("{} did not answer as an HBase Thrift2 gateway with the default, unframed binary "
                     "protocol does: {}",
                     gateway.address, gistOf(error.what()))};
    }
    gateway.standing.trust();
    const std::scoped_lock lock(gateway.mutex);
    gateway.idle.push_back(std::move(link));
    return {Outcome::Answered, std::move(result)};
}

Result<std::string> Cluster::id(Deadline deadline) {
    std::string answer;
    TRY(call(Repeat::Freely, deadline, [&](auto& gateway) { gateway.getClusterId(answer); }));
    return answer;
}

Result<void> Cluster::callGateway(std::size_t number, Deadline deadline, const GatewayCall& call) {
    return attempt(m_gateways.at(number), deadline, call).second;
}

Result<void> Cluster::call(Repeat repeat, Deadline deadline, const GatewayCall& call) {
    const std::size_t count = m_gateways.size();
    std::size_t first = m_turn++;
    for (std::size_t passed = 0; passed < count && !m_gateways[first % count].standing.isWorthTrying();
         ++passed) {
        ++first;
    }
    Result<void> result = fitForAlerts(
        fail(Error::Kind::Unreachable, "HBase cluster {} did not answer earlier calls in time", m_name));
    // The first gateway has a second try, since it may have closed an idle connection just as we took it.
    for (std::size_t tries = 0; tries <= count && Clock::now() < deadline; ++tries) {
        const bool sparesTime = repeat == Repeat::Freely && tries + 1 < count;
        Outcome outcome{};
        std::tie(outcome, result) =
            attempt(m_gateways[(first + tries) % count], shareOf(deadline, sparesTime ? 2 : 1), call);
        if (outcome == Outcome::Answered || (outcome == Outcome::Lost && repeat == Repeat::UnlessBegun) ||
            (outcome == Outcome::TimedOut && !sparesTime)) {
            break;
        }
    }
    return result;
}

} // namespace penstock::hbase
