#include "plugins/transfer/key_survey.h"

#include "core/data/row_encoder.h"

namespace penstock {
namespace {

constexpr std::size_t mostExamples = 3;

/// One row's key. It has no text if a part is NULL.
struct KeyRow {
    std::optional<std::string_view> text;
    std::span<const Column> columns;
    const Batch& batch;
    std::int64_t row;

    TextRow parts() const { return textRow(columns, batch, row); }
};

template <typename Visit>
Result<void> forEachKey(const Load& load, Visit visit) {
    const auto all = TRY(load.engine.describe(load.relation));
    std::vector<std::string> quoted;
    for (const auto& name : load.target.key) {
        const auto index = TRY(positionOfColumn(all, name).within(
            fmt::format("the key of {} is not in {}", load.target.name, load.sourceName)));
        quoted.push_back(load.engine.dialect().quoteName(all[index].name));
    }
    const auto reader =
        TRY(load.engine.query(fmt::format("SELECT {} FROM {}", join(quoted, ", "), load.relation)));
    const auto& columns = reader->columns();
    const auto encoder = TRY(RowEncoder::create(columns, load.target.key));
    TextBuffer text;
    while (const auto batch = TRY(reader->next())) {
        TRY(load.checkNotCancelled());
        for (std::int64_t row = 0; row < batch->rowCount(); ++row) {
            text.clear();
            const bool isWhole = encoder.appendKey(*batch, row, text);
            visit(KeyRow{isWhole ? std::optional(text.view()) : std::nullopt, columns, *batch, row});
        }
    }
    return {};
}

std::string show(const TextRow& parts) {
    std::vector<std::string> texts;
    for (const auto& part : parts) {
        texts.push_back(part ? excerpt(*part) : "NULL");
    }
    return parts.size() == 1 ? texts.front() : "(" + join(texts, ", ") + ")";
}

// Only hashes were kept, so the keys are read again for their texts.
Result<std::string> describeKeys(const Load& load, std::span<const KeyHash> hashes) {
    struct Example {
        std::int64_t rows = 0;
        std::set<std::string> spellings;
    };
    std::map<std::string, Example, std::less<>> examples;
    TRY(forEachKey(load, [&](const KeyRow& key) {
        if (key.text && std::ranges::binary_search(hashes, KeyHash::of(*key.text)) &&
            (examples.size() < mostExamples || examples.contains(*key.text))) {
            Example& example = examples[std::string(*key.text)];
            ++example.rows;
            example.spellings.insert(show(key.parts()));
        }
    }));
    std::vector<std::string> texts;
    for (const auto& [key, example] : examples) {
        const std::vector spellings(example.spellings.begin(), example.spellings.end());
        if (spellings.size() > 1 || example.rows == 1) {
            texts.push_back(fmt::format("{}, joined as {}", join(spellings, " and "), excerpt(key)));
        } else {
            texts.push_back(fmt::format("{} in {}", spellings.front(), counted(example.rows, "row")));
        }
    }
    return join(texts, "; ");
}

} // namespace

Result<KeySurvey> surveyKeys(const Load& load, const KeySplits& earlier) {
    KeySurvey survey;
    std::int64_t nullKeys = 0;
    std::vector<std::string> nullExamples;
    const auto separators = std::ssize(load.target.key) - 1;
    TRY(forEachKey(load, [&](const KeyRow& key) {
        ++survey.rowCount;
        if (!key.text) {
            if (++nullKeys <= static_cast<std::int64_t>(mostExamples)) {
                nullExamples.push_back(
                    fmt::format("{} in row {}", show(key.parts()), grouped(survey.rowCount)));
            }
            return;
        }
        const KeyHash hash = KeyHash::of(*key.text);
        survey.keys.add(hash);
        if (separators > 0 && std::ranges::count(*key.text, '_') > separators) {
            survey.splits.add(hash, key.parts());
        }
    }));

    const std::string keyName = printable(join(load.target.key, ", "));
    if (nullKeys > 0) {
        return fitForAlerts(refuse("{} has {} with a NULL key ({}), so nothing was written", load.sourceName,
                                   counted(nullKeys, "row"), keyName),
                            join(nullExamples, "; "));
    }
    if (const auto repeated = survey.keys.seal(); !repeated.empty()) {
        const std::string examples = TRY(describeKeys(load, repeated));
        return fitForAlerts(refuse("{} has {} ({}), so nothing was written", load.sourceName,
                                   counted(std::ssize(repeated), "duplicate key"), keyName),
                            examples);
    }
    if (const auto clashes = survey.splits.merge(earlier); !clashes.empty()) {
        const std::string examples = TRY(describeKeys(load, clashes));
        return fitForAlerts(refuse("{} has {} ({}) that would overwrite the row of a different key from an "
                                   "earlier load, so nothing "
                                   "was written",
                                   load.sourceName, counted(std::ssize(clashes), "key"), keyName),
                            examples);
    }
    return survey;
}

} // namespace penstock
