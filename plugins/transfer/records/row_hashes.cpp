#include "plugins/transfer/records/row_hashes.h"

namespace penstock {

Result<RowHashes> RowHashes::read(const RecordFile& file) {
    RowHashes set;
    set.m_slots.resize(file.recordCount() * 4 / 3 + 1, vacant);
    std::vector<RowHash> rows;
    TRY(file.read(0, [&](std::string_view records) {
        rows.clear();
        while (!records.empty()) {
            set.prefetch(rows.emplace_back(takeFront<RowHash>(records)));
        }
        for (const RowHash& row : rows) {
            set.m_slots[set.find(row)] = row.whole;
        }
    }));
    return set;
}

} // namespace penstock
