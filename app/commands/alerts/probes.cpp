#include "app/commands/commands.h"
#include "app/output/console.h"
#include "app/output/run_text.h"
#include "app/output/text_table.h"
#include "core/model/text.h"

namespace penstock {
namespace {

void addRow(const std::string& probe, const Json& sample, TextTable& table) {
    if (sample.is_null()) {
        table.add({probe, "", "unknown", "", "only a daemon runs probes"});
        return;
    }
    std::vector<std::string> figures;
    for (const auto& [name, value] : sample.at("figures").as_object()) {
        const auto number = value.to_number<double>();
        figures.push_back(std::string(name) + (std::abs(number) < 1000 ? fmt::format("={:.3g}", number)
                                                                       : fmt::format("={:.0f}", number)));
    }
    const std::string problem = stringOrEmpty(sample, "problem");
    table.add({probe, shortTime(stringAt(sample, "time")), problem.empty() ? "ok" : "failed",
               join(figures, " "), problem.substr(0, problem.find('\n'))});
}

} // namespace

Result<void> probesCommand(const Options& options) {
    const auto client = TRY(Client::open(options.target, Client::Purpose::Read));
    const bool isHistory = !options.name.empty();
    const Json items = isHistory
                           ? TRY(client->list({"probes", options.name}, {}, "before", options.limitOr(20)))
                           : TRY(client->get({"probes"})).at("items");
    TextTable table({"PROBE", "TIME", "STATE", "FIGURES", "PROBLEM"});
    for (const Json& item : items.as_array()) {
        addRow(isHistory ? options.name : stringAt(item, "probe"), isHistory ? item : item.at("last"), table);
    }
    return printResult(options.json ? toText(items) + "\n" : table.take());
}

} // namespace penstock
