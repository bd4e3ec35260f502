#include "app/commands/commands.h"
#include "app/output/console.h"
#include "app/output/run_text.h"
#include "app/output/text_table.h"
#include "core/model/text.h"

namespace penstock {

Result<void> auditCommand(const Options& options) {
    const JsonArray entries = TRY(TRY(Client::open(options.target, Client::Purpose::Read))
                                      ->list({"audit"}, {}, "before", options.limitOr(20)));
    TextTable table({"TIME (UTC)", "WHO", "ACTION", "DETAILS"});
    for (const Json& entry : entries) {
        std::vector<std::string> details;
        for (const auto& [key, value] : entry.as_object()) {
            if (key != "id" && key != "time" && key != "who" && key != "action") {
                details.push_back(std::string(key) + "=" + toText(value));
            }
        }
        table.add({shortTime(stringAt(entry, "time")), stringAt(entry, "who"), stringAt(entry, "action"),
                   join(details, " ")});
    }
    return printResult(options.json ? toText(entries) + "\n" : table.take());
}

} // namespace penstock
