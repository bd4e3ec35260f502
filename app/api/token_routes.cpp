#include "app/api/routes.h"
#include "core/net/token.h"

namespace penstock::routes {
namespace {

JsonObject describe(const TokenRecord& token) {
    return {{"name", token.name},
            {"role", nameOf(token.role)},
            {"created", formatInstant(token.created, cctz::utc_time_zone())}};
}

} // namespace

Answer listTokens(const Call& call) {
    const auto limit = TRY(call.limit());
    JsonArray items;
    std::ranges::transform(TRY(call.state.tokens().list(call.query("after"), limit)),
                           std::back_inserter(items), describe);
    return page(std::move(items), limit, "name");
}

Answer addToken(const Call& call) {
    const Role role = TRY(choice<Role>("role", call.body["role"].text));
    const TokenRecord token{call.body["name"].text, role, call.actor.now};
    constexpr std::size_t longest = 100;
    if (token.name.size() > longest || printable(token.name) != token.name || token.name == "owner") {
        return invalid("a token's name is at most {} printable bytes, and not \"owner\"", longest);
    }
    const std::string secret = newToken();
    TRY(call.state.transact([&]() -> Result<void> {
        TRY(call.state.tokens().add(token, hashOfToken(secret)));
        return call.state.journal().addAudit(call.actor, "add_token",
                                             {{"name", token.name}, {"role", nameOf(token.role)}});
    }));
    return reply(merged(describe(token), {{"token", secret}}), 201);
}

Answer revokeToken(const Call& call) {
    const std::string& name = call.names.at("name");
    TRY(call.state.transact([&]() -> Result<void> {
        TRY(call.state.tokens().remove(name));
        return call.state.journal().addAudit(call.actor, "revoke_token", {{"name", name}});
    }));
    return reply(JsonObject{{"name", name}});
}

} // namespace penstock::routes
