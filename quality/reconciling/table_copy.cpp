#include "core/model/text.h"
#include "quality/reconciling/comparable_text.h"
#include "quality/reconciling/copies.h"

#include <deque>

namespace penstock {
namespace {

using Hash = unsigned __int128;

struct Entry {
    Hash key;
    std::uint64_t values;
    bool isFound = false;
};

class TableComparison {
public:
    TableComparison(const CheckedRows& own, const CheckedRows& other, std::vector<std::string> names,
                    std::size_t keySize)
        : m_own(own), m_other(other), m_names(std::move(names)), m_keySize(keySize) {}

    Result<Differences> run(const TimeZone& zone) {
        const auto ours = TRY(describe(m_own));
        const auto theirs = TRY(describe(m_other));
        for (std::size_t i = 0; i < m_names.size(); ++i) {
            m_texts.emplace_back(ours.at(i), theirs.at(i), zone);
        }
        TRY(eachRow(m_own, [&](const TextRow& /*row*/, const Entry& entry) { m_entries.push_back(entry); }));
        std::ranges::sort(m_entries, {}, &Entry::key);
        if (std::ranges::adjacent_find(m_entries, {}, &Entry::key) != m_entries.end()) {
            return invalid("the checked rows are not unique in {}, so they cannot be matched by it",
                           join(std::span(m_names).first(m_keySize), ", "));
        }
        m_found.ownRows = std::ssize(m_entries);
        TRY(eachRow(m_other, std::bind_front(&TableComparison::match, this)));
        m_found.add(Difference::Missing, std::ranges::count(m_entries, false, &Entry::isFound));
        if (m_found.count(Difference::Missing) > 0 || !m_different.empty()) {
            TRY(eachRow(m_own, std::bind_front(&TableComparison::illustrate, this)));
        }
        return std::move(m_found);
    }

private:
    Result<std::vector<Column>> describe(const CheckedRows& rows) const {
        const auto all = TRY(rows.engine.describe(rows.relation));
        std::vector<Column> columns;
        for (const std::string& name : m_names) {
            columns.push_back(all[TRY(positionOfColumn(all, name))]);
        }
        return columns;
    }

    std::optional<std::string> comparable(const TextRow& row, std::size_t column) const {
        auto value = row[column];
        if (value) {
            m_texts[column].apply(*value);
        }
        return value;
    }

    Hash hashOf(const TextRow& row, std::size_t begin, std::size_t end) const {
        std::string text;
        for (std::size_t i = begin; i < end; ++i) {
            const auto value = comparable(row, i);
            text += value ? std::to_string(value->size()) + ":" + *value : "-";
        }
        return hashOfText(text);
    }

    Result<void> eachRow(const CheckedRows& rows,
                         const std::function<void(const TextRow&, const Entry&)>& take) const {
        const auto reader = TRY(readColumns(rows, m_names));
        while (const auto batch = TRY(reader->next())) {
            for (std::int64_t i = 0; i < batch->rowCount(); ++i) {
                const TextRow row = textRow(reader->columns(), *batch, i);
                take(row, {hashOf(row, 0, m_keySize),
                           static_cast<std::uint64_t>(hashOf(row, m_keySize, row.size()))});
            }
        }
        return {};
    }

    Entry* find(Hash key) {
        const auto found = std::ranges::lower_bound(m_entries, key, {}, &Entry::key);
        return found != m_entries.end() && found->key == key ? &*found : nullptr;
    }

    std::string keyOf(const TextRow& row) const {
        std::vector<std::string> parts;
        for (const auto& part : std::span(row).first(m_keySize)) {
            parts.push_back(part.value_or("NULL"));
        }
        return join(parts, ", ");
    }

    // A second row with one key is extra.
    void match(const TextRow& row, const Entry& theirs) {
        Entry* ours = find(theirs.key);
        if (ours == nullptr || std::exchange(ours->isFound, true)) {
            m_found.add(Difference::Extra);
            m_found.addExample(Difference::Extra, {keyOf(row)});
        } else if (ours->values != theirs.values) {
            m_found.add(Difference::Different);
            if (m_different.size() < Differences::mostExamples) {
                m_different.emplace(theirs.key, row);
            }
        }
    }

    void illustrate(const TextRow& row, const Entry& ours) {
        if (const Entry* entry = find(ours.key); entry != nullptr && !entry->isFound) {
            m_found.addExample(Difference::Missing, {keyOf(row)});
        }
        const auto theirs = m_different.find(ours.key);
        for (std::size_t i = m_keySize; theirs != m_different.end() && i < row.size(); ++i) {
            if (comparable(row, i) != comparable(theirs->second, i)) {
                m_found.addExample(Difference::Different,
                                   {keyOf(row), m_names[i], row[i], theirs->second[i]});
                return;
            }
        }
    }

    const CheckedRows& m_own;
    const CheckedRows& m_other;
    std::vector<std::string> m_names; ///< The key's first.
    std::size_t m_keySize;
    std::vector<ComparableText> m_texts;
    std::deque<Entry> m_entries;         ///< Of the checked rows, by key.
    std::map<Hash, TextRow> m_different; ///< The first such rows of the other table.
    Differences m_found;
};

} // namespace

Result<Differences> compareWithTable(const Rule& rule, const CheckedRows& rows, Host& host) {
    const Setting& settings = rule.settings;
    SqlEngine& engine =
        settings["connection"] ? *TRY(host.sqlEngine(settings["connection"].text)) : rows.engine;
    const TableName table = TRY(host.renderTable(settings["table"].text));
    const std::string where = TRY(host.renderSql(settings["where"].text, engine.dialect()));
    const auto other = TRY(CheckedRows::open(engine, engine.dialect().quoteTable(table), where));
    const auto key = settings["key"].texts();
    auto names = TRY(comparedColumns(rule, key, rows));
    for (const std::string& name : names) {
        TRY(other.column(name).within(table.text()));
    }
    return TableComparison(rows, other, std::move(names), key.size()).run(host.run().zone);
}

} // namespace penstock
