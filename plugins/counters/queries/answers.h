#pragma once

#include "plugins/counters/queries/answer_text.h"
#include "plugins/counters/queries/question.h"
#include "plugins/counters/store/checkpoint.h"

namespace penstock::counters {

/// What an answer is made from. The checkpoints are read before any other row, so that `complete_to` claims
/// no more than the rows hold.
struct Inquiry {
    CounterStore& store;
    std::vector<Checkpoint> tailers;
    Question question;
    std::string remark{}; ///< A warning, if there is no graver one.

    const CounterSettings& settings() const { return store.settings(); }
    /// The slowest tailer's position.
    std::optional<Instant> completeTo() const;

    /// One for each tailer. A key that has no events but names a domain stands for that, as the question then
    /// says.
    Result<std::vector<Reading>> readSubject();
    /// With the key or the domain.
    ObjectText beginAnswer() const;
    /// With `complete_to` and any `warning`.
    std::string endAnswer(ObjectText& answer) const;
};

// The answers of resources/openapi/serving.json.
Result<std::string> answerGet(Inquiry& inquiry);
Result<std::string> answerFunnel(Inquiry& inquiry);
Result<std::string> answerTop(Inquiry& inquiry);
Result<std::string> answerStatus(Inquiry& inquiry);

/// `Counter::ask`.
Result<std::string> answer(CounterStore& store, std::string_view question,
                           const Counter::Parameters& parameters);

} // namespace penstock::counters
