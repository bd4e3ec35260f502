#include "app/commands/commands.h"
#include "app/counters/open_counter.h"
#include "app/output/console.h"
#include "core/model/text.h"

namespace penstock {
namespace {

Result<void> printAnswer(std::string_view question, const Options& options) {
    Counter::Parameters parameters(options.question.begin(), options.question.end());
    for (const std::string& condition : options.matchers) {
        const auto equals = condition.find('=');
        if (equals == std::string::npos) {
            return invalid("--where takes DIMENSION=VALUE, not {}", excerpt(condition));
        }
        const std::string dimension = condition.substr(0, equals);
        if (!parameters.emplace("where." + dimension, condition.substr(equals + 1)).second) {
            return invalid("--where names {} twice", excerpt(dimension));
        }
    }
    const auto counter = TRY(openCounter(options.target.layout, options.name));
    const std::string answer = TRY(counter->ask(question, std::move(parameters)));
    return printResult(fmt::format("{}\n", trimmed(answer)));
}

} // namespace

Result<void> getCountsCommand(const Options& options) {
    return printAnswer("get", options);
}

Result<void> topKeysCommand(const Options& options) {
    return printAnswer("top", options);
}

Result<void> funnelCommand(const Options& options) {
    return printAnswer("funnel", options);
}

} // namespace penstock
