#include "app/commands/actions/steps.h"

#include "app/output/console.h"
#include "app/output/run_text.h"
#include "core/model/text.h"

namespace penstock {

Result<void> printRun(Json run, const Options& options) {
    for (const char* key : {"after_event", "problems", "reopened"}) {
        run.as_object().erase(key);
    }
    return printResult((options.json ? toText(run) : printable(runSummary(run))) + "\n");
}

Failure needsDaemon(std::string_view what, std::string_view otherwise) {
    return fail(Error::Kind::Unreachable,
                "no daemon is running, and {} leaves work for one; start `penstock daemon`, or use {}", what,
                otherwise);
}

Result<void> takeOnNamed(Client& client, const std::string& pipeline) {
    if (!client.isDaemon()) {
        TRY(client.get({"pipelines", pipeline}, {{"tasks", "false"}}));
    }
    return client.takeOn(pipeline, hasBegun);
}

void warnOfProblems(const Json& response) {
    if (!response.at("problems").as_array().empty()) {
        printNote("using the last good version, because of these mistakes:\n" +
                  problemLines(response.at("problems")));
    }
}

} // namespace penstock
