#include "plugins/transfer/to_store/row_sample.h"

#include "core/data/stored_row.h"
#include "plugins/api/row_calls.h"

#include <algorithm>

namespace penstock {
namespace {

// A store may give a row's columns in any order.
KeyHash hashOfRow(std::string_view row) {
    auto cells = cellsOf(row);
    if (!cells) {
        return KeyHash::of(row);
    }
    std::ranges::sort(*cells, {}, &Cell::column);
    return KeyHash::of(rowOf(*cells));
}

} // namespace

RowSample::RowSample() : m_salt(KeyHash::of(uniqueName()).low) {}

void RowSample::add(std::string_view key, std::optional<std::string_view> value) {
    constexpr std::size_t mostRows = 500;
    m_rows[rankOf(KeyHash::of(key))] = {std::string(key), value.transform(hashOfRow)};
    if (m_rows.size() > mostRows) {
        m_rows.erase(std::prev(m_rows.end()));
        m_worstRank = m_rows.rbegin()->first;
    }
}

Result<void> RowSample::readBack(const Load& load, Faults& faults) const {
    constexpr std::size_t rowsPerCall = 50;
    for (auto next = m_rows.begin(); next != m_rows.end();) {
        auto row = next;
        std::vector<std::string> keys;
        for (const auto size = load.throttle.rowsPerCall(Throttle::Work::Read, rowsPerCall, 0);
             keys.size() < size && next != m_rows.end(); ++next) {
            keys.push_back(next->second.key);
        }
        TRY(load.throttle.admit(Throttle::Work::Read, keys.size(), 0));
        const auto values = TRY(getRows(load.store, std::move(keys), deadlineIn(storeTimeout)));
        for (const auto& value : values) {
            const Row& expected = row++->second;
            if (value.transform(hashOfRow) != expected.value) {
                (value ? faults.wrong : faults.missing).push_back(expected.key);
            }
        }
    }
    return {};
}

} // namespace penstock
