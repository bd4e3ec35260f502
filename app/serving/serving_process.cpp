#include "app/serving/serving_process.h"

#include "app/connections.h"
#include "app/daemon/supervisor.h"
#include "app/serving/doorkeeper.h"
#include "app/serving/home_link.h"
#include "app/serving/project_setup.h"
#include "core/io/host_name.h"
#include "core/io/stop_signals.h"
#include "core/model/log.h"
#include "core/model/serving_json.h"
#include "core/model/text.h"
#include "core/net/http_server.h"
#include "core/net/serving_metrics.h"
#include "core/project/clusters.h"
#include "core/project/project.h"
#include "monitor/raising/serving_watch.h"
#include "plugins/api/call_queue.h"
#include "resources/resources.h"

#include <csignal>
#include <unistd.h>

namespace penstock {
namespace {

using namespace std::chrono_literals;

HttpServer::Options listenerOf(const ProjectSettings& project, const std::string& address) {
    const Setting& serving = project.file()["serving"];
    HttpServer::Options options{.address =
                                    address.empty() ? serving["listen"].textOr("127.0.0.1:7421") : address,
                                .mostConnections = allowManyConnections() * 3 / 4,
                                .patience = 5s,
                                .idleTime = 5min};
    if (const Setting& tls = serving["tls"]) {
        options.certificate = project.layout().folder / tls["certificate"].text;
        options.key = project.layout().folder / tls["key"].text;
    }
    return options;
}

class ServingProcess {
public:
    explicit ServingProcess(ServingOptions options)
        : m_options(std::move(options)), m_home(m_options.target) {}

    Result<void> run(const StopSignals& signals) {
        m_project = TRY(readSettings());
        TRY(createPrivateFolder(m_project->layout().stateFolder()));
        const PluginCatalog plugins = PluginCatalog::withInstalled(m_project->pluginFolders());
        for (const std::string& name : plugins.serviceNames()) {
            m_services.push_back(TRY(plugins.createService(name, m_loop)));
        }
        TRY(listen());

        const std::string url = m_server->url();
        m_name = m_options.supervisor != 0 ? std::string(supervisedProcess)
                                           : hostName() + url.substr(url.rfind(':'));
        if (m_home.isRemote()) {
            if (const auto heard = m_home.report(describe()); !heard && !m_home.orders()) {
                return heard;
            }
        }
        TRY(takeOrders());
        configure();
        m_loop.watch(signals.descriptor(), [&] {
            signals.take();
            stop();
        });
        m_reloadTimer.start(250ms);
        m_reportTimer.start(100ms);
        log::info("serving at {}", url);
        m_loop.run();
        if (m_options.supervisor == 0) {
            std::ignore = resultOf<void>([&](const auto& done) {
                m_reports.add([this, done, last = merged(describe(), {{"leaving", true}})] {
                    done(m_home.report(last));
                });
            });
        }
        log::info("stopped serving");
        // All that was acknowledged is in its store, and a store that hangs must not hold up the end.
        std::quick_exit(0);
    }

private:
    Result<void> listen() {
        HttpServer::Options options = listenerOf(*m_project, m_options.listen);
        const std::string wanted =
            fmt::format("{} {} {}", options.address, options.certificate.string(), options.key.string());
        if (std::exchange(m_listener, wanted) == wanted) {
            return {};
        }
        options.screen = [this](const HttpRequest& request) -> std::expected<std::size_t, HttpResponse> {
            Service* service = serviceFor(request);
            return service != nullptr ? service->screen(request, holderOf(request)) : 1024;
        };
        auto server = TRY(HttpServer::listen(
            m_loop, options, HttpServer::LateHandler(std::bind_front(&ServingProcess::answer, this))));
        if (m_server) {
            log::info("serving at {}", server->url());
            m_server->drain();
            m_formerServers.push_back(std::move(m_server));
        }
        m_server = std::move(server);
        return {};
    }

    ClusterChoices orderedChoices() const {
        const Json* choices = m_orders.is_object() ? m_orders.get_object().if_contains("clusters") : nullptr;
        return choices != nullptr ? choicesFromJson(*choices) : ClusterChoices();
    }

    void configure() {
        m_choices = orderedChoices();
        const auto setup = std::make_shared<ProjectSetup>(*m_project, m_choices);
        for (const auto& service : m_services) {
            service->configure(setup);
        }
    }

    Result<void> takeOrders() {
        m_ordersTaken = currentInstant();
        if (Json orders = TRY(m_home.orders()); orders != m_orders) {
            m_orders = std::move(orders);
            m_doorkeeper.admitOnly(settingFromJson(m_orders)["tokens"]);
        }
        return {};
    }

    const Doorkeeper::Holder* holderOf(const HttpRequest& request) {
        const std::string_view token = request.bearerToken();
        const auto* holder = m_doorkeeper.holderOf(token);
        // It may have been made a moment ago.
        if (holder == nullptr && !token.empty() && std::chrono::abs(currentInstant() - m_ordersTaken) > 5ms &&
            takeOrders()) {
            return m_doorkeeper.holderOf(token);
        }
        return holder;
    }

    Service* serviceFor(const HttpRequest& request) const {
        for (const auto& service : m_services) {
            if (request.path.size() >= 2 && request.path[0] == "v1" && request.path[1] == service->root()) {
                return service.get();
            }
        }
        return nullptr;
    }

    void answer(HttpRequest& request, const HttpReply& client) {
        const auto* holder = holderOf(request);
        if (Service* service = serviceFor(request)) {
            service->answer(request, holder, client);
        } else {
            client->reply(answerOwn(request, holder));
        }
    }

    HttpResponse answerOwn(const HttpRequest& request, const Doorkeeper::Holder* holder) const {
        const std::string path =
            request.method == "GET" || request.method == "HEAD" ? join(request.path, "/") : "";
        if (path == "healthz") {
            return m_stopsAt ? HttpResponse{503, "stopping\n", "text/plain"}
                             : HttpResponse{200, "ok\n", "text/plain"};
        }
        if (holder == nullptr) {
            return unknownTokenResponse();
        }
        if (path == "v1/openapi.json") {
            return {200, std::string(resource("openapi/serving.json"))};
        }
        if (path != "metrics") {
            return errorResponse(
                {Error::Kind::NotFound, fmt::format("the API has no {} {}", printable(request.method),
                                                    shortened(request.target(), 200))});
        }
        if (!holder->seesMetrics) {
            return errorResponse({Error::Kind::Invalid, "this needs the role viewer"}, 403);
        }
        Metrics metrics;
        metrics.gauge("serving_connections", "Clients that are connected.",
                      static_cast<double>(m_server->connectionCount()));
        addServingMetrics(metrics, report(), {},
                          [&](const std::string& table) { return holder->mayRead(table); });
        return metrics.response();
    }

    ServingReport report() const {
        ServingReport all;
        for (const auto& service : m_services) {
            service->addTo(all);
        }
        return all;
    }

    JsonObject describe() const {
        return merged(toJson(report()), {{"process", m_name}, {"url", m_server->url()}});
    }

    void sendReport() {
        m_reports.add([this, report = describe()] {
            m_loop.post([this, sent = m_home.report(report)] {
                if (std::exchange(m_isHeard, sent.has_value()) && !sent && m_home.isRemote()) {
                    log::warning("the tokens last heard stay in use: {}", sent.error().message);
                }
                m_reportTimer.start(1s);
            });
        });
    }

    Result<ProjectSettings> readSettings() {
        m_settingsFile = {};
        m_settingsFile.add(m_options.target.layout.settingsFile());
        return Project::loadSettings(m_options.target.layout, findExtensions);
    }

    Result<void> applySettings() {
        m_project = TRY(readSettings().within("serving by the last good settings"));
        configure();
        log::info("serving by the new settings");
        return listen().within(fmt::format("still at {} until a restart", m_server->url()));
    }

    void reload() {
        if (const auto applied = m_settingsFile.haveChanged(200ms) ? applySettings() : Result<void>();
            !applied) {
            log::warning("{}", applied.error().message);
        }
        if (const auto taken = takeOrders(); std::exchange(m_hasOrders, taken.has_value()) && !taken) {
            log::warning("the tokens last read stay in use: {}", taken.error().message);
        }
        if (orderedChoices() != m_choices) {
            configure();
            log::info("serving by the new choice of clusters");
        }
        std::erase_if(m_formerServers, [](const auto& server) { return server->connectionCount() == 0; });
        m_reloadTimer.start(250ms);
    }

    void stop() {
        const auto now = std::chrono::steady_clock::now();
        if (!m_stopsAt) {
            m_stopsAt = now + childStopTime - 1s;
            m_server->drain();
        }
        if (now >= *m_stopsAt || (m_server->connectionCount() == 0 && m_formerServers.empty())) {
            m_loop.stop();
        }
        m_stopTimer.start(10ms);
    }

    ServingOptions m_options;
    Inputs m_settingsFile;
    std::optional<ProjectSettings> m_project;
    HomeLink m_home;
    std::string m_name;
    Json m_orders;
    ClusterChoices m_choices; ///< Those that the services have been given.
    Instant m_ordersTaken;
    bool m_hasOrders = true;
    bool m_isHeard = true;
    Doorkeeper m_doorkeeper;
    EventLoop m_loop;
    std::vector<std::shared_ptr<Service>> m_services;
    std::string m_listener;
    std::unique_ptr<HttpServer> m_server;
    std::vector<std::unique_ptr<HttpServer>> m_formerServers;
    std::optional<Deadline> m_stopsAt;
    Timer m_reloadTimer{m_loop, [this] { reload(); }};
    Timer m_reportTimer{m_loop, [this] { sendReport(); }};
    Timer m_stopTimer{m_loop, [this] { stop(); }};
    CallQueue m_reports;
};

} // namespace

Result<void> runServing(const ServingOptions& options) {
    log::setLevel(log::Level::Info);
    std::ignore = std::signal(SIGPIPE, SIG_IGN);
    const StopSignals signals = TRY(StopSignals::capture());
    if (options.supervisor != 0) {
        TRY(attachToSupervisor(options.supervisor));
    }
    return ServingProcess(options).run(signals);
}

} // namespace penstock
