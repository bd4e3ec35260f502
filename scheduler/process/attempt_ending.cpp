#include "scheduler/process/attempt_ending.h"

#include "core/model/text.h"
#include "scheduler/process/work_order.h"
#include "scheduler/shim/protocol.h"

#include <cstring>

namespace penstock {
namespace {

Result<AttemptResult> interpret(const ShimStatus& status, const AttemptFiles& files,
                                const AttemptTerms& terms) {
    const bool isWorker = terms.program.empty();
    // A crash of the machine can leave the file empty.
    auto reported = isWorker ? readResult(files.result()).value_or(std::nullopt) : std::nullopt;
    // A worker that finished its work has the last word, even if it was being stopped.
    if (reported && reported->outcome != Outcome::Cancelled) {
        return std::move(*reported);
    }
    if (status.word.empty()) {
        return AttemptResult{Outcome::Lost, {"its process vanished, as in a restart of the machine"}};
    }
    if (status.word == shim::exited && status.number == 0 && !isWorker) {
        return AttemptResult{Outcome::Succeeded, {.outputs = TRY(files.readOutputs())}};
    }
    if (status.word == shim::unstarted) {
        return fileFailure("run", isWorker ? "the worker" : printable(terms.program), status.number);
    }
    if (status.word == shim::timedOut) {
        return AttemptResult{Outcome::TimedOut,
                             {"timed out after " + formatDuration(terms.timeout.value_or(Duration()))}};
    }
    if (status.word == shim::stopped || reported) {
        return AttemptResult{Outcome::Cancelled, {"it was stopped"}};
    }
    const std::string line = files.lastLogLine();
    const std::string how = status.word == shim::killed ? "killed by " + signalName(status.number)
                                                        : fmt::format("exit status {}", status.number);
    return AttemptResult{
        Outcome::Failed,
        {.message = line.empty() ? how : how + ": " + line, .redacted = isWorker ? how : ""}};
}

} // namespace

std::string signalName(int number) {
    const char* name = ::sigabbrev_np(number);
    return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", number);
}

Result<std::optional<ShimStatus>> ShimStatus::read(const shim::StatusPlace& place) {
    const auto text = shim::statusIn(TRY(readFileIfAny(place.file)).value_or(""), place.key);
    if (!text) {
        return std::nullopt;
    }
    const auto lines = split(*text, '\n');
    ShimStatus status{std::string(lines.front())};
    if (const auto words = split(lines.size() > 2 ? lines[1] : "", ' '); words.size() == 3) {
        status.word = words[0];
        status.number = parseNumber<int>(words[1]).value_or(-1);
        status.time = Instant(Duration(parseNumber(words[2]).value_or(0)));
    }
    return status;
}

pid_t ShimStatus::pid() const {
    return parseNumber<pid_t>(split(identity, ' ').front()).value_or(0);
}

AttemptResult resultOf(const ShimStatus& status, const AttemptFiles& files, const AttemptTerms& terms) {
    auto result = interpret(status, files, terms);
    return result ? std::move(*result) : AttemptResult{Outcome::Failed, {result.error().message}};
}

} // namespace penstock
