#include "plugins/serving/writing/write_session.h"

#include "core/model/text.h"
#include "plugins/api/row_calls.h"
#include "plugins/api/table_marks.h"

#include <random>
#include <unordered_map>

namespace penstock {

Result<std::unique_ptr<WriteSession>> WriteSession::open(const ServiceSetup& setup,
                                                         const ServedTable& table) {
    auto session = std::make_unique<WriteSession>();
    session->m_table = table;
    session->m_stateFolder = setup.stateFolder();
    session->m_connection = TRY(setup.connect(table.store));
    RowStore& store = *session->m_connection->rowStore();
    session->m_rows = TRY(store.open(table));
    session->m_corrections = TRY(Corrections::open(store, table, *session->m_rows));
    return session;
}

Result<void> WriteSession::put(const RowBlock& rows, Deadline deadline) {
    std::unordered_map<std::string_view, std::size_t> lastOf(rows.rowCount());
    for (std::size_t row = 0; row < rows.rowCount(); ++row) {
        lastOf[rows.key(row)] = row;
    }
    const auto largest = m_rows->traits().largestRow.value_or(SIZE_MAX);
    RowBlock distinct;
    std::vector<std::string> keys;
    for (std::size_t row = 0; row < rows.rowCount(); ++row) {
        if (rows.key(row).size() + rows.value(row).size() > largest) {
            return refuse("a row in {} may have {} bytes", m_table.store,
                          grouped(static_cast<std::int64_t>(largest)));
        }
        if (lastOf.size() == rows.rowCount() || lastOf[rows.key(row)] == row) {
            distinct.add(keys.emplace_back(rows.key(row)), rows.value(row));
        }
    }
    TRY(adopt(deadline));
    if (m_table.cache) {
        m_touched.append_range(keys);
    }
    return corrections().overwrite(
        keys,
        [&] {
            return resultOf<void>(
                [&](const auto& done) { m_rows->put(std::move(distinct), deadline, done); });
        },
        deadline);
}

Result<void> WriteSession::remove(const std::string& key, Deadline deadline) {
    m_touched.push_back(key);
    return corrections().overwrite(
        {key},
        [&]() -> Result<void> {
            auto removed = resultOf<void>([&](const auto& done) { m_rows->remove({key}, deadline, done); });
            // A key that does not fit its column has no row, like any other that is absent.
            const bool isUnfit = !removed && removed.error().kind == Error::Kind::Invalid;
            return isUnfit && !TRY(getRows(*m_rows, {key}, deadline)).front() ? Result<void>() : removed;
        },
        deadline);
}

Result<std::optional<std::string>>
WriteSession::patch(const std::string& key, std::span<const Correction> changes, Deadline deadline) {
    m_touched.push_back(key);
    auto row = TRY(corrections().correct(
        key, changes, [&](std::string_view changed) { return checkRowSize(changed, m_table); }, deadline));
    // That there is no such row is known only if none have been lost.
    const bool mayLackRows = !m_table.cluster.empty() || (m_table.needsMark && m_rows->traits().needsMark &&
                                                          hasMarkReceipt(m_stateFolder, m_table));
    if (!row && mayLackRows &&
        TRY(getRows(*TRY(m_connection->rowStore()->openForServing(m_table)), {key}, deadline)).front()) {
        return fail(Error::Kind::Unreachable, "the row had not yet reached the server that takes writes");
    }
    return row;
}

Result<void> WriteSession::adopt(Deadline deadline) {
    if (!m_isAdopted && m_table.needsMark && m_rows->traits().needsMark &&
        !hasMarkReceipt(m_stateFolder, m_table)) {
        TRY(settle(deadline));
        TRY(markWhole(*m_rows, m_stateFolder, m_table, deadline));
    }
    m_isAdopted = true;
    return {};
}

// A number is used for a minute, so two processes share one only if a thousand others took theirs meanwhile.
Result<std::vector<std::string>> WriteSession::newIds(std::size_t count, Deadline deadline) {
    if (count > 0 && std::chrono::steady_clock::now() >= m_nodeEnds) {
        m_node = TRY(claimNode(deadline));
        m_nodeEnds = deadlineIn(std::chrono::minutes(1));
    }
    const Instant now = currentInstant();
    std::vector<std::string> ids(count);
    std::ranges::generate(ids, [&] { return std::to_string(m_ids.next(m_node, now)); });
    return ids;
}

Result<int> WriteSession::claimNode(Deadline deadline) {
    const auto nodes = TRY(m_connection->rowStore()->openNotes(m_table, "nodes", std::nullopt));
    int node = 0;
    const auto takeNext = [&](const std::optional<std::string>& note) -> Result<std::optional<std::string>> {
        const Cells cells = TRY(cellsOf(note.value_or("{}")));
        const auto last = parseNumber<unsigned>(cells.empty() ? "" : cells.front().text.value_or(""));
        node = static_cast<int>((last ? *last + 1 : std::random_device()()) % Snowflake::nodes);
        return rowOf({{{"node", std::to_string(node)}}});
    };
    TRY(changeRow(*nodes, "last", takeNext, deadline));
    TRY(awaitBarrier(*nodes, deadline));
    return node;
}

Result<RowTable*> WriteSession::receipts() {
    if (!m_receipts) {
        m_receipts = TRY(m_connection->rowStore()->openNotes(m_table, "receipts", std::chrono::days(1)));
    }
    return m_receipts.get();
}

Result<void> WriteSession::settle(Deadline deadline) {
    if (m_settled) {
        m_settled = corrections().barrier(deadline);
    }
    return m_settled;
}

} // namespace penstock
