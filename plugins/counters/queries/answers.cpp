#include "plugins/counters/queries/answers.h"

#include "core/model/enum_names.h"

#include <algorithm>
#include <ranges>

namespace penstock::counters {
namespace {

struct QuestionKind {
    std::string_view name;
    std::vector<std::string> parameters;
    Result<std::string> (*answer)(Inquiry&);
};

} // namespace

std::optional<Instant> Inquiry::completeTo() const {
    auto active = tailers | std::views::filter([](const Checkpoint& tailer) { return !tailer.isRetired; });
    if (active.empty()) {
        return tailers.empty() ? std::nullopt
                               : std::ranges::max(tailers | std::views::transform(&Checkpoint::completeTo));
    }
    return std::ranges::min(active | std::views::transform(&Checkpoint::completeTo));
}

Result<std::vector<Reading>> Inquiry::readSubject() {
    using enum Subject::Kind;
    const Subject subject = question.key      ? Subject{Key, *question.key}
                            : question.domain ? Subject{Domain, *question.domain}
                                              : Subject();
    const auto read = [&](const Subject& one) {
        return readHeads(store, tailers | std::views::transform([&](const Checkpoint& tailer) {
                                    return one.rowKey(tailer.part);
                                }) | std::ranges::to<std::vector>());
    };
    const auto hasEvents = [](std::span<const Reading> readings) {
        return std::ranges::any_of(readings, [](const Reading& reading) { return reading.row.has_value(); });
    };
    auto readings = TRY(read(subject));
    if (question.key && !hasEvents(readings) && domainOf("//" + *question.key) == toLower(*question.key)) {
        const std::string domain = toLower(*question.key);
        if (auto rolledUp = TRY(read({Domain, domain})); hasEvents(rolledUp)) {
            question.key.reset();
            question.domain = domain;
            return rolledUp;
        }
    }
    return readings;
}

ObjectText Inquiry::beginAnswer() const {
    ObjectText answer;
    if (question.key || question.domain) {
        answer.put(question.key ? "key" : "domain",
                   stringText(question.key ? *question.key : *question.domain));
    }
    return answer;
}

std::string Inquiry::endAnswer(ObjectText& answer) const {
    answer.put("complete_to", instantText(completeTo(), settings().zone));
    if (std::ranges::any_of(tailers, [](const Checkpoint& tailer) { return tailer.lostRows.count > 0; })) {
        answer.put("warning",
                   stringText("the store has lost rows, so figures may be too low until they are rebuilt"));
    } else if (question.reachesTooFarBack) {
        answer.put("warning", stringText(fmt::format("the {} windows before `from` are no longer kept",
                                                     nameOf(question.range->window))));
    } else if (question.isPartlyKept) {
        answer.put("warning",
                   stringText("the `windows` setting has changed, so earlier windows may lack events"));
    } else if (!remark.empty()) {
        answer.put("warning", stringText(remark));
    }
    return answer.text();
}

Result<std::string> answer(CounterStore& store, std::string_view question,
                           const Counter::Parameters& parameters) {
    static const std::vector<QuestionKind> kinds{
        {"get", {"key", "domain", "window", "from", "to", "by", "where"}, answerGet},
        {"funnel", {"key", "domain", "window", "from", "to", "steps", "where"}, answerFunnel},
        {"top", {"metric", "domain", "limit"}, answerTop},
        {"status", {}, answerStatus}};
    const auto kind = std::ranges::find(kinds, question, &QuestionKind::name);
    if (kind == kinds.end()) {
        return fail(Error::Kind::NotFound, "a counter has no {}", excerpt(question));
    }
    const CounterSettings& settings = store.settings();
    Inquiry inquiry{store, TRY(readCheckpoints(store)), {}};
    inquiry.question =
        TRY(Question::read(parameters, kind->parameters, settings, coverageOf(inquiry.tailers, settings)));
    TRY(inquiry.question.range ? checkZones(inquiry.tailers, settings) : Result<void>());
    return kind->answer(inquiry);
}

} // namespace penstock::counters
