#include "plugins/connectors/warehouse/sources/hive/pending_files.h"

#include "core/data/dialect.h"
#include "core/model/text.h"
#include "plugins/connectors/warehouse/sources/hive/file_filters.h"
#include "plugins/connectors/warehouse/sources/source_files.h"

#include <ranges>

namespace penstock {

PendingFiles::PendingFiles(std::span<const PartitionFile> links, Convert convert, DuckDatabase& database)
    : m_convert(std::move(convert)),
      m_database(database),
      m_mark(std::to_string(std::stoll("1" + uniqueName().substr(0, 14), nullptr, 16))) {
    for (const PartitionFile& link : links) {
        const auto number = parseNumber<std::size_t>(link.partition.back().value.value()).value();
        m_pending[number] = partitionOf(link.path.parent_path());
    }
    m_pending.erase(0);
}

std::string PendingFiles::marked(const std::string& select) const {
    // A plan shows only the conditions that leave a file out.
    return fmt::format("FROM ({}) WHERE {} NOT IN (0, {})", select, fileNumberName, m_mark);
}

Result<void> PendingFiles::convertFor(std::span<const std::string> statements) try {
    for (const std::string& statement : statements) {
        if (m_pending.empty()) {
            break;
        }
        for (const std::size_t number : neededBy(statement)) {
            TRY(m_convert(number));
            m_pending.erase(number);
        }
    }
    return {};
} catch (const std::exception& exception) {
    return fail("cannot read the source's files: {}", exception.what());
}

std::vector<std::size_t> PendingFiles::neededBy(const std::string& statement) {
    const auto all = [&] { return m_pending | std::views::keys | std::ranges::to<std::vector>(); };
    auto filters = fileFiltersOf(statement, m_database);
    if (!filters) {
        return all();
    }
    std::erase_if(*filters, [&](const std::string& filter) { return !filter.contains(m_mark); });
    if (filters->empty()) {
        return {};
    }
    std::string names = "number";
    for (const PartitionPart& folder : m_pending.begin()->second) {
        names += ", " + folder.column;
    }
    std::vector<std::string> rows;
    for (const auto& [number, folders] : m_pending) {
        std::string row = std::to_string(number);
        for (const PartitionPart& folder : folders) {
            row += ", " + standardDialect().quoteString(folder.value.value());
        }
        rows.push_back("(" + row + ")");
    }
    const auto chosen =
        m_database.readAll(fmt::format("SELECT number FROM (VALUES {}) files({}) WHERE ({}) ORDER BY 1",
                                       join(rows, ", "), names, join(*filters, ") OR (")));
    if (!chosen) {
        return all();
    }
    const auto numberOf = [](const TextRow& row) { return parseNumber<std::size_t>(row[0].value()).value(); };
    return *chosen | std::views::transform(numberOf) | std::ranges::to<std::vector>();
}

} // namespace penstock
