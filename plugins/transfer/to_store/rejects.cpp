#include "plugins/transfer/to_store/rejects.h"

#include <fcntl.h>

namespace penstock {
namespace {

constexpr std::size_t mostExamples = 3;
constexpr std::chrono::days keptFor(30);

std::string lineFor(const SourceRow& row, std::string_view reason) {
    TextBuffer line;
    line.append(R"({"format":1,"reason":)");
    line.appendJsonString(reason);
    line.append(fmt::format(R"(,"number":{},"row":{{)", row.number));
    for (std::size_t column = 0; column < row.columns.size(); ++column) {
        line.append(column > 0 ? "," : "");
        line.appendJsonString(row.columns[column].name);
        line.append(':');
        row.columns[column].codec.appendJson(row.batch.column(column), row.index, line);
    }
    line.append("}}\n");
    return std::string(line.view());
}

} // namespace

Result<void> Rejects::add(const SourceRow& row, std::size_t bytes) {
    ++(row.key ? m_oversized : m_nullKeys);
    if (m_examples.size() < mostExamples) {
        m_examples.push_back(
            fmt::format("{} in row {}{}", row.shownKey(), grouped(row.number),
                        row.key ? " takes " + counted(static_cast<std::int64_t>(bytes), "byte") : ""));
    }
    if (!m_load.tolerate) {
        return {};
    }
    if (!m_file) {
        m_file = TRY(openFile(m_draft, O_WRONLY | O_CREAT | O_EXCL));
    }
    const std::string reason =
        row.key ? fmt::format("it is too large: it takes {} bytes, and {} holds at most {}", bytes,
                              m_load.target.store, m_load.store.traits().largestRow.value())
                : "its key is NULL";
    return writeAll(m_file.get(), lineFor(row, reason), m_draft);
}

Result<void> Rejects::judge(std::int64_t rowsRead) const {
    if (!m_load.tolerate.value_or(Limit()).isExceededBy(m_nullKeys + m_oversized, rowsRead)) {
        return {};
    }
    std::vector<std::string> kinds;
    if (m_nullKeys > 0) {
        kinds.push_back(fmt::format("{} with a NULL key ({})", counted(m_nullKeys, "row"),
                                    printable(join(m_load.target.key, ", "))));
    }
    if (m_oversized > 0) {
        kinds.push_back(fmt::format(
            "{} too large for {} (over {} bytes)", counted(m_oversized, "row"), m_load.target.store,
            grouped(static_cast<std::int64_t>(m_load.store.traits().largestRow.value()))));
    }
    return fitForAlerts(refuse("{} has {}{}, so nothing was written", m_load.sourceName, join(kinds, " and "),
                               m_load.tolerate ? ", above the tolerate of " + m_load.tolerate->text() : ""),
                        join(m_examples, "; "));
}

Result<std::string> Rejects::keep() const {
    if (!m_file) {
        return "";
    }
    const Path state = m_load.host.stateFolder();
    const Path folder = state / "rejects";
    TRY(createFolders(folder));
    for (const auto& entry : TRY(listFolder(folder))) {
        std::error_code gone;
        if (const auto written = entry.last_write_time(gone);
            !gone && written + keptFor < std::chrono::file_clock::now()) {
            discard(entry.path());
        }
    }
    const Path file = folder / fmt::format("{}.{}.{}.jsonl", m_load.target.name,
                                           formatDate(m_load.host.run().date), uniqueName());
    TRY(syncToDisk(m_draft));
    if (::rename(m_draft.c_str(), file.c_str()) != 0) {
        return fileFailure("create", file);
    }
    TRY(syncToDisk(folder));
    return file.lexically_relative(state.parent_path()).native();
}

} // namespace penstock
