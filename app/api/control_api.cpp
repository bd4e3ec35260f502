#include "app/api/control_api.h"

#include "app/api/cluster_routes.h"
#include "app/api/routes.h"
#include "core/net/token.h"
#include "core/project/reading/schema.h"
#include "resources/resources.h"

namespace penstock {
namespace {

struct Route {
    std::string method;
    std::vector<std::string> path;
    std::optional<Role> role; ///< Nothing if it needs no token.
    std::vector<std::string> queryNames;
    Setting bodySchema;
    routes::Answer (*answer)(const Call&);
};

std::vector<Route> readRoutes() {
    using namespace routes;
    // clang-format off
    const std::map<std::string, Answer (*)(const Call&)> answers{
        {"listPipelines", listPipelines}, {"getPipeline", getPipeline}, {"listSlots", listSlots},
        {"listSkipped", listSkipped}, {"trigger", trigger}, {"pause", routes::pause}, {"resume", resume},
        {"backfill", backfill},
        {"listRuns", listRuns}, {"getRun", getRun}, {"getProgress", getProgress}, {"getTask", getTask},
        {"getLog", getLog}, {"cancelRun", cancelRun}, {"cancelBackfill", cancelBackfill}, {"retry", retry},
        {"mark", mark},
        {"getGrid", getGrid}, {"getTimeline", getTimeline}, {"searchLog", searchLog},
        {"listTargets", listTargets}, {"listLoads", listLoads},
        {"listChecks", listChecks}, {"getCheckHistory", getCheckHistory}, {"replayCheck", replayCheck},
        {"markCheckDay", markCheckDay},
        {"listAlerts", listAlerts}, {"getAlert", getAlert}, {"acknowledgeAlert", acknowledgeAlert},
        {"resolveAlert", resolveAlert}, {"listSilences", listSilences}, {"addSilence", addSilence},
        {"endSilence", endSilence}, {"listChannels", listChannels}, {"testChannel", testChannel},
        {"getMessage", getMessage}, {"listProbes", listProbes}, {"getProbeHistory", getProbeHistory},
        {"getServing", getServing}, {"reportServing", reportServing}, {"lookUpRow", lookUpRow},
        {"listCounters", listCounters}, {"getCounts", getCounts}, {"getTopKeys", getTopKeys},
        {"getFunnel", getFunnel}, {"reportCounter", reportCounter},
        {"listClusters", listClusters}, {"switchCluster", switchCluster},
        {"listEvents", listEvents}, {"listAudit", listAudit},
        {"listTokens", listTokens}, {"addToken", addToken}, {"revokeToken", revokeToken},
        {"health", health}, {"metrics", metrics}, {"status", status}, {"openApi", openApi}};
    // clang-format on
    const Setting document = settingFromJson(parseJson(resource("openapi/control.json")).value());
    std::vector<Route> all;
    for (const Setting& path : document["paths"].children) {
        HttpRequest pattern;
        pattern.setTarget(path.key);
        for (const Setting& operation : path.children) {
            Route& route =
                all.emplace_back(Route{toUpper(operation.key),
                                       pattern.path,
                                       std::nullopt,
                                       {},
                                       operation["requestBody"]["content"]["application/json"]["schema"],
                                       answers.at(operation["operationId"].text)});
            if (operation["x-role"].text != "none") {
                route.role = fromName<Role>(operation["x-role"].text).value_or(Role::Admin);
            }
            for (const Setting& listed : operation["parameters"].children) {
                const std::string& reference = listed["$ref"].text;
                const Setting& parameter =
                    reference.empty()
                        ? listed
                        : document["components"]["parameters"][reference.substr(reference.rfind('/') + 1)];
                if (parameter["in"].text == "query") {
                    route.queryNames.push_back(parameter["name"].text);
                }
            }
        }
    }
    return all;
}

std::optional<HttpFields> match(const Route& route, const HttpRequest& request) {
    HttpFields names;
    const bool matches = std::ranges::equal(
        route.path, request.path, [&](const std::string& pattern, const std::string& segment) {
            return pattern.starts_with('{')
                       ? names.emplace(pattern.substr(1, pattern.size() - 2), segment).second
                       : pattern == segment;
        });
    return matches ? std::optional(names) : std::nullopt;
}

Result<Setting> checkedBody(const Route& route, const HttpRequest& request) {
    for (const auto& [name, value] : request.query) {
        // `where.DIMENSION` stands for any name that begins with `where.`.
        const auto covers = [&](std::string_view known) {
            return known.contains('.') ? name.starts_with(known.substr(0, known.find('.') + 1))
                                       : name == known;
        };
        if (std::ranges::none_of(route.queryNames, covers)) {
            return invalid("unknown parameter {}{}", excerpt(name), suggestion(name, route.queryNames));
        }
    }
    const auto json = trimmed(request.body).empty() ? Json() : parseJson(request.body);
    if (!json) {
        return invalid("the body is {}", json.error().message);
    }
    Setting body = settingFromJson(*json);
    Problems problems("");
    SchemaChecker(
        route.bodySchema, [](auto&&...) { return Result<void>(); }, problems)
        .check(body, route.bodySchema, "");
    std::vector<std::string> messages;
    std::ranges::transform(problems.take(), std::back_inserter(messages), &Problem::message);
    return messages.empty() ? Result<Setting>(std::move(body)) : invalid("{}", join(messages, "\n"));
}

} // namespace

HttpResponse ControlApi::answer(const HttpRequest& request, const std::string& ownerTokenHash) {
    const std::string hash = hashOfToken(request.bearerToken());
    // Only the owner, who could write the state anyway, is believed about who is at the keyboard.
    const std::string user = printable(request.header("x-penstock-user").substr(0, 64));
    auto response =
        dispatch(request, [this, hash, ownerTokenHash, user]() -> Result<std::optional<TokenRecord>> {
            return hash == ownerTokenHash ? TokenRecord{user.empty() ? "owner" : user, Role::Admin}
                                          : TRY(m_state.tokens().withHash(hash));
        });
    return response ? std::move(*response) : errorResponse(response.error());
}

HttpResponse ControlApi::answerFor(const std::string& user, const HttpRequest& request) {
    auto response = dispatch(request, [user] { return TokenRecord{user, Role::Admin}; });
    return response ? std::move(*response) : errorResponse(response.error());
}

Result<HttpResponse> ControlApi::dispatch(const HttpRequest& request, const Identify& identify) {
    static const std::vector<Route> all = readRoutes();
    const std::string method = request.method == "HEAD" ? "GET" : request.method;
    const auto route = std::ranges::find_if(
        all, [&](const Route& one) { return one.method == method && match(one, request); });
    const bool isOpen = route != all.end() && !route->role;
    const auto caller = isOpen ? TokenRecord() : TRY(identify());
    if (!caller) {
        return unknownTokenResponse();
    }
    if (route == all.end()) {
        const bool isKnownPath =
            std::ranges::any_of(all, [&](const Route& one) { return match(one, request).has_value(); });
        return errorResponse(
            {Error::Kind::NotFound, fmt::format("the API has no {} {}", printable(method), request.target())},
            isKnownPath ? 405 : 404);
    }
    if (caller->role < route->role) {
        return errorResponse(
            {Error::Kind::Invalid,
             fmt::format("this needs the role {}, and the token {} has the role {}",
                         nameOf(route->role.value_or(Role::Admin)), caller->name, nameOf(caller->role))},
            403);
    }
    Setting body = TRY(checkedBody(*route, request));
    // An action that follows an edit must see it. A report, which comes every second, is none.
    const bool isReport = route->answer == routes::reportServing || route->answer == routes::reportCounter;
    if (method != "GET" && !isReport && TRY(m_project.refresh())) {
        m_scheduler.projectChanged();
        std::ignore = m_scheduler.isDaemon() ? m_scheduler.step(currentInstant()) : Result<void>();
    }
    return route->answer({m_project,
                          m_state,
                          m_scheduler,
                          m_serving,
                          m_counters,
                          request,
                          match(*route, request).value_or(HttpFields()),
                          std::move(body),
                          {caller->name, currentInstant()},
                          caller->role,
                          [identify] { return identify().value_or(std::nullopt).has_value(); }});
}

} // namespace penstock
