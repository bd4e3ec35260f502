#include "app/commands/commands.h"
#include "app/output/console.h"

namespace penstock {
namespace {

Result<void> act(const Options& options, const std::string& action) {
    const Json pipeline = TRY(TRY(Client::open(options.target, Client::Purpose::Write))
                                  ->post({"pipelines", options.pipeline, action}));
    const std::string next = stringOrEmpty(pipeline, "next_slot");
    return printResult(options.json ? toText(pipeline) + "\n"
                                    : fmt::format("{} is {}d{}\n", options.pipeline, action,
                                                  next.empty() ? "" : "; its next slot is " + next));
}

} // namespace

Result<void> pauseCommand(const Options& options) {
    return act(options, "pause");
}

Result<void> resumeCommand(const Options& options) {
    return act(options, "resume");
}

} // namespace penstock
