#include "plugins/transfer/to_store/survey.h"

#include "core/data/store_keys.h"

namespace penstock {
namespace {

constexpr std::size_t mostExamples = 3;
constexpr std::size_t mostBytesHeld = 128 << 20;

// Only hashes were kept, so the keys are read again for their texts.
Result<std::string> describeKeys(const Load& load, std::span<const KeyHash> hashes) {
    struct Example {
        std::int64_t rows = 0;
        std::set<std::string> spellings;
    };
    std::map<std::string, Example, std::less<>> examples;
    TRY(passOverSource(load, PassDepth::Keys, {}, {.accepted = [&](const SourceRow& row) {
                           if (std::ranges::binary_search(hashes, row.keyHash) &&
                               (examples.size() < mostExamples || examples.contains(*row.key))) {
                               Example& example = examples[std::string(*row.key)];
                               ++example.rows;
                               example.spellings.insert(row.shownKey());
                           }
                       }}));
    std::vector<std::string> texts;
    for (const auto& [key, example] : examples) {
        const std::vector spellings(std::from_range, example.spellings);
        if (spellings.size() > 1 || example.rows == 1) {
            texts.push_back(fmt::format("{}, joined as {}", join(spellings, " and "), excerpt(key)));
        } else {
            texts.push_back(fmt::format("{} in {}", spellings.front(), counted(example.rows, "row")));
        }
    }
    return join(texts, "; ");
}

Result<void> refuseKeys(const Load& load, std::span<const KeyHash> hashes, std::string_view noun,
                        std::string_view fault) {
    if (hashes.empty()) {
        return {};
    }
    const std::string examples = TRY(describeKeys(load, hashes));
    return fitForAlerts(refuse("{} has {} ({}){}, so nothing was written", load.sourceName,
                               counted(std::ssize(hashes), noun), printable(join(load.target.key, ", ")),
                               fault),
                        examples);
}

// Keys that the store holds count too: one would be overwritten, or its delete would take the other's row.
Result<void> refuseMurmurCollisions(const Load& load, const Survey& survey) {
    const StoreKeys names(load.target);
    KeyList all = survey.keys;
    all.append_range(survey.leftOver);
    const auto forEachHash = [&](auto visit) {
        return forEachPart(
            all,
            [&, scratch = std::string()](std::span<const std::string_view> keys) mutable -> Result<void> {
                for (const std::string_view key : keys) {
                    visit(key, names.murmur(key, scratch));
                }
                return load.checkNotCancelled();
            });
    };
    std::vector<std::int64_t> hashes;
    hashes.reserve(countOf(all));
    TRY(forEachHash([&](std::string_view, std::int64_t hash) { hashes.push_back(hash); }));
    std::ranges::sort(hashes);
    const auto shared = std::ranges::adjacent_find(hashes);
    if (shared == hashes.end()) {
        return {};
    }
    std::vector<std::string> keys;
    TRY(forEachHash([&](std::string_view key, std::int64_t hash) {
        if (hash == *shared) {
            keys.push_back(excerpt(key));
        }
    }));
    std::ranges::sort(keys);
    return fitForAlerts(refuse("two keys of {} collide under `key_format: murmur` and would share one row, "
                               "so nothing was written",
                               load.target.name),
                        fmt::format("{} both give {}", join(keys, " and "), *shared));
}

Result<void> guardDeletes(const Load& load, const Survey& survey, std::int64_t held) {
    const RunContext& run = load.host.run();
    const std::int64_t deletes = countOf(survey.leftOver);
    if (countOf(survey.keys) == 0 && !run.allows(Guard::Empty)) {
        return fitForAlerts(refuse("{} {}, and a sync would delete every row of {}; nothing was written. "
                                   "--allow empty does it anyway",
                                   load.sourceName,
                                   survey.pass.read == 0 ? "is empty" : "has no row that can be written",
                                   load.target.name));
    }
    if (countOf(survey.keys) > 0 && load.maxDelete.isExceededBy(deletes, held) &&
        !run.allows(Guard::Deletes)) {
        return fitForAlerts(refuse(
            "a sync from {} would delete {} of the {} of {} ({}), above the max_delete of {}; nothing was "
            "written. --allow deletes does it anyway",
            load.sourceName, grouped(deletes), counted(held, "row"), load.target.name,
            formatShare(deletes, held), load.maxDelete.text()));
    }
    return {};
}

Result<Survey> readSource(const Load& load, const Holdings& holdings, Rejects& rejects) {
    // Where every row will be sent and none can be rejected, the values can wait for the pass that sends
    // them.
    const bool needsValues = holdings.rows || load.tolerate || load.store.traits().largestRow;
    Survey survey;
    if (needsValues) {
        survey.changedRows.emplace();
    }
    KeyWriter keys = TRY(KeyWriter::create(load.scratch));
    const auto separators = std::ssize(load.target.key) - 1;
    const auto accept = [&](const SourceRow& row) {
        constexpr std::int64_t rowsPerReport = 1 << 14;
        keys.add(*row.key);
        if (separators > 0 && std::ranges::count(*row.key, '_') > separators) {
            survey.splits.add(row.keyHash, row.keyParts());
        }
        if (row.number % rowsPerReport == 0) {
            load.host.progress("checked " + counted(row.number, "row"));
        }
    };
    const auto hold = [&, bytes = std::size_t{0}](RowBlock rows) mutable -> Result<bool> {
        bytes += rows.byteCount() + 2 * sizeof(std::size_t) * rows.rowCount();
        survey.changedRows->push_back(std::move(rows));
        if (bytes > mostBytesHeld) {
            survey.changedRows.reset();
        }
        return survey.changedRows.has_value();
    };
    load.host.progress("checking " + load.sourceName);
    survey.pass = TRY(passOverSource(load, needsValues ? PassDepth::WholeRows : PassDepth::Keys, holdings,
                                     {accept, std::bind_front(&Rejects::add, &rejects), hold}));
    survey.keys = TRY(std::move(keys).finish());
    return survey;
}

} // namespace

Result<Survey> surveySource(const Load& load, const Holdings& holdings, const KeySplits& earlier,
                            Rejects& rejects) {
    Survey survey = TRY(readSource(load, holdings, rejects));
    TRY(rejects.judge(survey.pass.read));

    load.host.progress("comparing keys");
    KeyWriter leftOver = TRY(KeyWriter::create(load.scratch));
    std::vector<KeyHash> repeated;
    TRY(compareKeys(survey.keys, holdings.listing.keys, std::bind_front(&KeyWriter::add, &leftOver),
                    [&](std::string_view key) { repeated.push_back(KeyHash::of(key)); }));
    survey.leftOver = TRY(std::move(leftOver).finish());
    std::ranges::sort(repeated);
    repeated.erase(std::ranges::unique(repeated).begin(), repeated.end());
    TRY(refuseKeys(load, repeated, "duplicate key", ""));
    TRY(refuseKeys(load, survey.splits.merge(earlier), "key",
                   " that would overwrite the row of a different key from an earlier load"));
    if (load.target.keyFormat == KeyFormat::Murmur) {
        TRY(refuseMurmurCollisions(load, survey));
    }
    if (load.isSync) {
        TRY(guardDeletes(load, survey, countOf(holdings.listing.keys)));
    }
    return survey;
}

} // namespace penstock
