#include "app/commands/commands.h"
#include "app/output/console.h"
#include "app/output/text_table.h"

namespace penstock {

Result<void> nextCommand(const Options& options) {
    const auto client = TRY(Client::open(options.target, Client::Purpose::Read));
    JsonArray slots;
    std::string text;
    for (const Json& slot : TRY(client->list({"pipelines", options.pipeline, "slots"},
                                             {{"after", options.after}}, "after", options.limitOr(5)))) {
        slots.push_back(slot.at("slot"));
        text += stringAt(slot, "slot") + "\n";
    }
    return printResult(options.json ? toText(slots) + "\n" : text);
}

Result<void> skippedCommand(const Options& options) {
    const auto client = TRY(Client::open(options.target, Client::Purpose::Read));
    const JsonArray items =
        TRY(client->list({"pipelines", options.pipeline, "skipped"}, {}, "before", options.limitOr(20)));
    TextTable table({"FIRST", "LAST", "SLOTS", "REASON"});
    for (const Json& slots : items) {
        table.add({stringAt(slots, "first"), stringAt(slots, "last"),
                   slots.at("count").is_null() ? "over 100,000" : toText(slots.at("count")),
                   stringAt(slots, "reason")});
    }
    return printResult(options.json ? toText(items) + "\n" : table.take());
}

} // namespace penstock
