#include "core/data/row_encoder.h"
#include "core/model/json.h"
#include "core/model/text.h"
#include "plugins/api/row_calls.h"
#include "quality/reconciling/copies.h"

#include <deque>
#include <set>

namespace penstock {
namespace {

constexpr std::chrono::seconds storeTimeout(60);

std::optional<std::string> fieldOf(const JsonObject& row, std::string_view name) {
    const Json* value = row.if_contains(name);
    return value == nullptr
               ? std::nullopt
               : std::optional(value->is_string() ? std::string(value->get_string()) : toText(*value));
}

// Nothing if the rows agree in `columns`, and the stored one has no further column or is allowed to.
std::optional<Differences::Example> differenceOf(std::string_view own, const std::string& stored,
                                                 std::vector<std::string> columns, bool allowsOthers) {
    const auto theirs = parseJson(stored);
    if (!theirs || !theirs->is_object()) {
        return Differences::Example{{}, std::nullopt, std::string(own), stored};
    }
    const Json ours = parseJson(own).value_or(JsonObject());
    for (const auto& entry : theirs->get_object()) {
        if (!allowsOthers) {
            columns.emplace_back(entry.key());
        }
    }
    for (const std::string& name : columns) {
        Differences::Example example{
            {}, name, fieldOf(ours.get_object(), name), fieldOf(theirs->get_object(), name)};
        if (example.checked != example.other) {
            return example;
        }
    }
    return std::nullopt;
}

Result<void> findExtraKeys(RowTable& store, std::deque<unsigned __int128> own, const Host& host,
                           Differences& found) {
    std::ranges::sort(own);
    // A key may be listed twice.
    std::set<unsigned __int128> extra;
    for (std::optional<std::string> cursor = ""; cursor;) {
        if (host.stop().stop_requested()) {
            return fail(Error::Kind::Cancelled, "cancelled");
        }
        auto page = resultOf<RowTable::KeyPage>(
            [&](const auto& done) { store.listKeys(*cursor, deadlineIn(storeTimeout), done); });
        if (!page && page.error().kind == Error::Kind::Invalid) {
            found.caveat = "extra keys were not looked for, as the store cannot list this table's";
            return {};
        }
        RowTable::KeyPage listed = TRY(std::move(page));
        for (std::string& key : listed.keys) {
            if (const auto hash = hashOfText(key);
                !std::ranges::binary_search(own, hash) && extra.insert(hash).second) {
                found.add(Difference::Extra);
                found.addExample(Difference::Extra, {std::move(key)});
            }
        }
        cursor = std::move(listed.next);
    }
    return {};
}

} // namespace

Result<Differences> compareWithServed(const Rule& rule, const CheckedRows& rows, Host& host) {
    const ServedTable table = TRY(host.servedTable(TRY(host.renderText(rule.settings["served"].text))));
    const auto store = TRY(TRY(host.rowStore(table.store))->open(table));
    const auto names = TRY(comparedColumns(rule, table.key, rows));
    const auto reader = TRY(readColumns(rows, names));
    const RowEncoder encoder = TRY(RowEncoder::create(reader->columns(), table.key));
    Differences found;
    std::deque<unsigned __int128> own;
    while (const auto batch = TRY(reader->next())) {
        RowBlock block;
        std::vector<std::string> keys;
        for (std::int64_t row = 0; row < batch->rowCount(); ++row) {
            TRY(encoder.appendRow(*batch, row, block));
            own.push_back(hashOfText(keys.emplace_back(block.key(row))));
        }
        const RowTable::Values stored = TRY(getRows(*store, std::move(keys), deadlineIn(storeTimeout)));
        for (std::size_t row = 0; row < stored.size(); ++row) {
            if (stored[row] == block.value(row)) {
                continue;
            }
            if (auto example =
                    stored[row] ? differenceOf(block.value(row), *stored[row], names, !rule.columns.empty())
                                : Differences::Example()) {
                const Difference kind = stored[row] ? Difference::Different : Difference::Missing;
                example->key = block.key(row);
                found.add(kind);
                found.addExample(kind, std::move(*example));
            }
        }
    }
    found.ownRows = std::ssize(own);
    TRY(findExtraKeys(*store, std::move(own), host, found));
    return found;
}

} // namespace penstock
