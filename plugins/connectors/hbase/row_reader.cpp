#include "plugins/connectors/hbase/row_reader.h"

#include "plugins/connectors/hbase/partial_copy.h"
#include "plugins/connectors/hbase/table_setup.h"

#include <algorithm>

namespace penstock::hbase {
namespace {

constexpr std::chrono::seconds recheckAfter(1);

template <typename Request>
void limitDepth(Request& request, RowReader::Depth depth) {
    if (depth != RowReader::Depth::Cells) {
        request.__set_filter(depth == RowReader::Depth::Names ? "KeyOnlyFilter()" : "FirstKeyOnlyFilter()");
    }
}

} // namespace

RowReader::RowReader(std::shared_ptr<Cluster> cluster, Layout layout, Clusters witnesses)
    : m_cluster(std::move(cluster)), m_layout(std::move(layout)), m_witnesses(std::move(witnesses)) {}

// The table is described only after a failure, as reads must go on while HBase's master is down.
Result<void> RowReader::read(Deadline deadline, const FamilyCall& call) {
    const auto attempt = [&](bool hasStamps) {
        std::vector families{columnOf(m_layout.family)};
        if (hasStamps) {
            families.push_back(columnOf(m_layout.stampFamily));
        }
        return m_cluster->call(Cluster::Repeat::Freely, deadline,
                               [&](auto& gateway) { call(gateway, families); });
    };
    auto result = attempt(Clock::now() >= m_lacksStampsUntil.load());
    const auto found = result ? Description() : describe(*m_cluster, m_layout, deadline);
    if (result || !found) {
        return result;
    }
    if (!found->family) {
        return checkAbsentEverywhere(deadline);
    }
    m_lacksStampsUntil = found->stampFamily ? Deadline() : deadlineIn(recheckAfter);
    return attempt(found->stampFamily.has_value());
}

Result<void> RowReader::checkAbsentEverywhere(Deadline deadline) const {
    for (const auto& witness : m_witnesses) {
        if (const auto found = describe(*witness, m_layout, deadline); !found || found->family) {
            return fitForAlerts(fail(Error::Kind::Unreachable, "HBase cluster {} lacks {}, which {} {}",
                                     m_cluster->name(), m_layout.fullName(), witness->name(),
                                     found ? "has" : "may have"));
        }
    }
    return {};
}

Result<void> RowReader::requireWhole(Deadline deadline) {
    if (isKnownWhole()) {
        return {};
    }
    // A copy that is yet to be created has no note either.
    TRY(heldRows(std::array{std::string()}, Depth::Presence, deadline));
    if (TRY(isPartialCopy(m_cluster, m_layout, deadline))) {
        return fitForAlerts(
            fail(Error::Kind::NotFound,
                 "HBase cluster {0} may lack rows of {1} from before it had the table; sync it "
                 "there, or copy the rows and run `penstock vouch` with `--cluster {0}`",
                 m_cluster->name(), m_layout.fullName()));
    }
    m_isWholeUntil = deadlineIn(recheckAfter);
    return {};
}

// Rows that are found do not wait for the note.
Result<std::vector<HeldRow>> RowReader::rows(std::span<const std::string> keys, Depth depth,
                                             Deadline deadline) {
    const bool wasWhole = isKnownWhole();
    auto found = heldRows(keys, depth, deadline);
    if (wasWhole || !found || std::ranges::all_of(*found, &HeldRow::exists)) {
        return found;
    }
    TRY(requireWhole(deadline));
    // It may have become whole only after the first read.
    return heldRows(keys, depth, deadline);
}

Result<std::vector<HeldRow>> RowReader::heldRows(std::span<const std::string> keys, Depth depth,
                                                 Deadline deadline) {
    std::vector<thrift2::Get> gets;
    std::vector<std::size_t> places;
    gets.reserve(keys.size());
    for (std::size_t place = 0; place < keys.size(); ++place) {
        if (std::string rowKey = m_layout.rowKey(keys[place]); rowKey.size() <= longestRowKey) {
            gets.emplace_back().key = std::move(rowKey);
            limitDepth(gets.back(), depth);
            places.push_back(place);
        }
    }
    std::vector<thrift2::Row> found;
    TRY(read(deadline, [&](auto& gateway, const auto& families) {
        for (thrift2::Get& get : gets) {
            get.columns = families;
        }
        std::vector<thrift2::Row> answer(1);
        // The gateway hands a batch to another thread, even one of a single row.
        gets.size() == 1 ? gateway.get(answer.front(), m_layout.fullName(), gets.front())
                         : gateway.getMultiple(answer, m_layout.fullName(), gets);
        if (answer.size() != gets.size()) {
            throw std::length_error("it left out rows");
        }
        found = std::move(answer);
    }));
    std::vector<HeldRow> rows(keys.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
        rows[places[i]] = m_layout.heldRowOf(std::move(found[i]));
    }
    return rows;
}

Result<void> RowReader::scan(const RowTable::Range& range, Depth depth, std::size_t expected,
                             Deadline deadline, const Visitor& visit) {
    TRY(requireWhole(deadline));
    const std::size_t mostRows = depth == Depth::Cells ? 200 : 10'000;
    thrift2::Scan request;
    request.__set_firstKey(range.from ? m_layout.rowKey(*range.from) : m_layout.prefix);
    request.__set_limitKey(range.to ? m_layout.rowKey(*range.to) : m_layout.limitKey());
    request.limit = request.rowsPerTrip = static_cast<std::int32_t>(std::clamp(expected, 1UZ, mostRows));
    // A sweep of the table would push out what applications read.
    request.cachesBlocks = depth == Depth::Cells;
    limitDepth(request, depth);
    while (request.limitKey.empty() || request.firstKey < request.limitKey) {
        std::vector<thrift2::Row> found;
        TRY(read(deadline, [&](auto& gateway, const auto& families) {
            request.columns = families;
            gateway.getScannerResults(found, m_layout.fullName(), request, request.limit);
        }));
        for (thrift2::Row& row : found) {
            request.firstKey = row.key + '\0';
            auto key = m_layout.keyOf(row.key);
            const HeldRow held = m_layout.heldRowOf(std::move(row));
            if (key && held.exists() && !TRY(visit(std::move(*key), held))) {
                return {};
            }
        }
        if (std::ssize(found) < request.limit) {
            break;
        }
        request.limit = request.rowsPerTrip = static_cast<std::int32_t>(std::min(2 * found.size(), mostRows));
    }
    return {};
}

Result<Cells> RowReader::versions(const std::string& key, const std::string& column, std::size_t limit,
                                  Deadline deadline) {
    TRY(requireWhole(deadline));
    thrift2::Get get;
    get.key = m_layout.rowKey(key);
    get.columns = {columnOf(m_layout.family, column)};
    get.__set_versions(static_cast<std::int32_t>(std::min<std::size_t>(limit, INT32_MAX)));
    thrift2::Row row;
    if (limit > 0 && get.key.size() <= longestRowKey) {
        TRY(read(deadline, [&](auto& gateway, const auto&) { gateway.get(row, m_layout.fullName(), get); }));
    }
    return std::move(row.cells);
}

} // namespace penstock::hbase
