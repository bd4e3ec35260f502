#pragma once

#include "core/model/serving_report.h"
#include "core/net/http.h"
#include "plugins/api/connection.h"

namespace penstock {

/// Who sent a request, and the patterns of the names that their token covers.
struct Caller {
    std::string name;
    std::vector<std::string> reads{};
    std::vector<std::string> writes{};

    bool mayRead(const std::string& table) const;
    bool mayWrite(const std::string& table) const;
};

/// The project as it was at one moment. Safe for any thread.
class ServiceSetup {
public:
    virtual ~ServiceSetup() = default;

    virtual Path projectFolder() const = 0;
    virtual Path stateFolder() const = 0;
    virtual TimeZone zone() const = 0;
    /// All of `penstock.yaml`. Secrets are in it only as references.
    virtual const Setting& file() const = 0;
    /// The entries under `served` that are not patterns.
    virtual std::vector<std::string> servedNames() const = 0;
    virtual Result<ServedTable> servedTable(const std::string& name) const = 0;
    /// Equal, between setups too, for as long as the table and its connections are set the same.
    virtual std::string fingerprintOf(const ServedTable& table) const = 0;
    /// A new connection, with its secrets as they are now. It may take long.
    virtual Result<std::unique_ptr<Connection>> connect(const std::string& name) const = 0;
};

/// Something that answers applications below `/v1/ROOT`, in the process that `penstock serve` or the daemon
/// starts. Every call comes on the thread of its event loop, and must not block. The process ends without
/// destroying it, once every request has its answer.
class Service {
public:
    virtual ~Service() = default;

    virtual std::string_view root() const = 0;
    /// Called before any request, and again whenever the project changes.
    virtual void configure(std::shared_ptr<const ServiceSetup> setup) = 0;
    /// For a request whose body is yet to come: the most bytes that it may have, or else a refusal. Here and
    /// below, `caller` is null without a known token.
    virtual std::expected<std::size_t, HttpResponse> screen(const HttpRequest& request,
                                                            const Caller* caller) = 0;
    virtual void answer(HttpRequest& request, const Caller* caller, const HttpReply& client) = 0;
    virtual void addTo(ServingReport& report) = 0;
};

} // namespace penstock
