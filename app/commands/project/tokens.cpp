#include "app/commands/commands.h"
#include "app/output/console.h"
#include "app/output/run_text.h"
#include "app/output/text_table.h"

namespace penstock {

Result<void> addTokenCommand(const Options& options) {
    const Json token = TRY(TRY(Client::open(options.target, Client::Purpose::Write))
                               ->post({"tokens"}, {{"name", options.name}, {"role", options.role}}));
    printNote("only its hash is stored, so it cannot be shown again\n");
    return printResult((options.json ? toText(token) : stringAt(token, "token")) + "\n");
}

Result<void> listTokensCommand(const Options& options) {
    const JsonArray tokens =
        TRY(TRY(Client::open(options.target, Client::Purpose::Read))->list({"tokens"}, {}, "after"));
    TextTable table({"NAME", "ROLE", "CREATED (UTC)"});
    for (const Json& token : tokens) {
        table.add({stringAt(token, "name"), stringAt(token, "role"), shortTime(stringAt(token, "created"))});
    }
    return printResult(options.json ? toText(tokens) + "\n" : table.take());
}

Result<void> revokeTokenCommand(const Options& options) {
    const std::string json = TRY(
        TRY(Client::open(options.target, Client::Purpose::Write))->call("DELETE", {"tokens", options.name}));
    return printResult(options.json ? json : "revoked\n");
}

} // namespace penstock
