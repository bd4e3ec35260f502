#include "app/commands/commands.h"
#include "app/output/console.h"
#include "app/output/run_text.h"
#include "app/output/text_table.h"
#include "core/model/text.h"

namespace penstock {
namespace {

std::string tableOf(const JsonArray& silences) {
    TextTable table({"ID", "ENDS", "BY", "MATCHES", "REASON"});
    for (const Json& silence : silences) {
        std::vector<std::string> matchers;
        for (const Setting& label : settingFromJson(silence.at("match")).children) {
            matchers.push_back(label.key + "=" + join(label.texts(), "|"));
        }
        table.add({toText(silence.at("id")), shortTime(stringAt(silence, "ends")), stringAt(silence, "by"),
                   join(matchers, " "), stringAt(silence, "reason")});
    }
    return silences.empty() ? "no silences\n" : table.take();
}

Result<JsonObject> bodyOf(const Options& options) {
    JsonObject match;
    for (const std::string& matcher : options.matchers) {
        const auto equals = matcher.find('=');
        if (equals == 0 || equals == std::string::npos) {
            return invalid("{} is not LABEL=VALUE, like pipeline=morning", excerpt(matcher));
        }
        Json& patterns = match[matcher.substr(0, equals)];
        (patterns.is_array() ? patterns.as_array() : patterns.emplace_array())
            .emplace_back(matcher.substr(equals + 1));
    }
    if (match.empty() || options.length.empty() == options.to.empty()) {
        return invalid("a silence needs a LABEL=VALUE, and either --for or --until");
    }
    return JsonObject{{"match", match},
                      {options.to.empty() ? "for" : "until", options.length + options.to},
                      {"reason", options.reason}};
}

} // namespace

Result<void> silenceCommand(const Options& options) {
    if (options.ids.empty() && options.matchers.empty() && options.length.empty() && options.to.empty()) {
        const JsonArray silences =
            TRY(TRY(Client::open(options.target, Client::Purpose::Read))->list({"silences"}, {}, "before"));
        return printResult(options.json ? toText(silences) + "\n" : tableOf(silences));
    }
    const auto client = TRY(Client::open(options.target, Client::Purpose::Write));
    const Json silence =
        TRY(options.ids.empty()
                ? client->post({"silences"}, TRY(bodyOf(options)))
                : parseJson(TRY(client->call("DELETE", {"silences", std::to_string(options.ids.front())}))));
    return printResult(options.json ? toText(silence) + "\n" : tableOf(JsonArray(1, silence)));
}

} // namespace penstock
