#include "plugins/connectors/warehouse/sources/cache/text_converter.h"

#include "core/model/text.h"
#include "plugins/connectors/warehouse/sources/reading/csv_reader.h"
#include "plugins/connectors/warehouse/sources/reading/hive_text_reader.h"
#include "plugins/connectors/warehouse/sources/reading/jsonl_reader.h"

#include <algorithm>
#include <mutex>
#include <thread>

namespace penstock {
namespace {

void profileInferred(const TextBlock& block, const TextColumn& column, DecimalMark mark,
                     ColumnProfile& profile) {
    for (std::size_t row = 0; row < column.cells.size(); ++row) {
        if (const TextCell cell = column.cells[row]; cell.syntax != ValueSyntax::Null) {
            const std::string_view text = block.textOf(cell);
            profile.add(ValueShape::of(text, cell.syntax, mark), text, block.lines[row]);
        }
    }
}

// The first of `rowCount` rows whose value does not fit, or else `rowCount`.
std::size_t profileDeclared(const TextBlock& block, const TextColumn& column, const DeclaredValue& declared,
                            std::size_t rowCount, ColumnProfile& profile) {
    for (std::size_t row = 0; row < rowCount; ++row) {
        if (const TextCell cell = column.cells[row]; cell.syntax != ValueSyntax::Null) {
            const std::string_view text = block.textOf(cell);
            const auto shape = declared.fit(text);
            if (!shape) {
                return row;
            }
            profile.add(*shape, text, block.lines[row]);
        }
    }
    return rowCount;
}

Result<std::vector<ColumnProfile>> profileBlock(const TextBlock& block, const SourceFile& file,
                                                const SourceSettings& settings) {
    std::vector<ColumnProfile> profiles;
    std::size_t goodRows = block.rowCount();
    std::string mistake;
    for (const TextColumn& column : block.columns) {
        ColumnProfile& profile = profiles.emplace_back(ColumnProfile{column.name, column.isUnnamed});
        const auto declared = settings.declared(column.name);
        if (settings.declaredNested(column.name) != nullptr) {
            // The reader has checked it. Counted as full, it is stored as a column of its own.
            profile.values = std::ssize(block.lines);
        } else if (!declared) {
            profileInferred(block, column, settings.notation.decimal, profile);
        } else if (const auto row = profileDeclared(block, column, *declared, goodRows, profile);
                   row < goodRows) {
            goodRows = row;
            mistake = fmt::format("column {}: {}", excerpt(column.name),
                                  declared->misfit(block.textOf(column.cells[row])));
        }
    }
    if (goodRows < block.rowCount()) {
        return fail("{}:{}: {}", file.name, block.lines[goodRows], mistake);
    }
    return profiles;
}

// Parquet takes time and memory for every cell, NULL or not, so many nearly empty columns share one map.
void chooseStorage(std::span<ColumnProfile> columns, std::int64_t rowCount, const SourceFile& file) {
    constexpr std::int64_t rowsPerRareValue = 64;
    constexpr std::ptrdiff_t fewestRareColumns = 256;
    const auto isRare = [&](const ColumnProfile& column) {
        // One that a folder also gives is read from just the parts that have it.
        const auto isGiven = [&](auto& part) { return equalsIgnoringCase(part.column, column.name); };
        return column.values * rowsPerRareValue < rowCount && std::ranges::none_of(file.partition, isGiven);
    };
    const bool hasMap = std::ranges::count_if(columns, isRare) >= fewestRareColumns;
    for (ColumnProfile& column : columns) {
        column.isStoredInMap = hasMap && isRare(column);
        column.isStoredAlone = !column.isStoredInMap;
    }
}

void appendPart(FileProfile& whole, const FileProfile& part) {
    for (std::size_t i = 0; i < part.columns.size(); ++i) {
        if (i < whole.columns.size()) {
            whole.columns[i].append(part.columns[i]);
        } else {
            whole.columns.push_back(part.columns[i]);
        }
    }
    whole.parts.push_back(part.parts.front());
}

// For a thread's whole body, which an exception must not leave.
template <typename Work>
auto withoutExceptions(const SourceFile& file, Work work) -> decltype(work()) {
    try {
        return work();
    } catch (const std::exception& exception) {
        return fail("cannot read {}: {}", file.name, exception.what());
    }
}

} // namespace

struct TextConverter::Job {
    const SourceFile& file;
    const Path& folder;
    std::unique_ptr<TextReader> reader;

    std::mutex mutex{}; ///< Guards the reader and what follows.
    bool isDone = false;
    std::vector<Result<FileProfile>> blocks{};
};

TextConverter::TextConverter(SourceFormat format, const SourceSettings& settings, Path scratchFolder,
                             std::size_t threads, std::stop_token stop)
    : m_format(format),
      m_settings(settings),
      m_scratchFolder(std::move(scratchFolder)),
      m_stop(std::move(stop)),
      m_writers(threads) {}

Result<TextConverter> TextConverter::open(SourceFormat format, const SourceSettings& settings,
                                          Path scratchFolder, DuckDatabase& database, std::stop_token stop) {
    // One thread reads at a time, and keeps about this many busy.
    constexpr std::int64_t mostThreads = 8;
    const auto setting = TRY(database.readAll("SELECT current_setting('threads')"));
    const std::int64_t threads = parseNumber(setting.front().front().value_or("")).value_or(1);
    return TextConverter(format, settings, std::move(scratchFolder),
                         std::clamp<std::int64_t>(threads, 1, mostThreads), std::move(stop));
}

Result<FileProfile> TextConverter::convert(const SourceFile& file, const Path& folder) {
    TextInput input = TRY(TextInput::open(file, m_settings.encoding, m_stop));
    auto reader = TRY(m_format == SourceFormat::Csv     ? openCsv(std::move(input), file, m_settings)
                      : m_format == SourceFormat::Jsonl ? openJsonl(std::move(input), m_settings)
                                                        : openHiveText(std::move(input), file, m_settings));
    Job job{file, folder, std::move(reader)};
    work(job, 0);
    FileProfile profile;
    profile.hasSemicolons = job.reader->hasSemicolons();
    for (Result<FileProfile>& block : job.blocks) {
        appendPart(profile, TRY(std::move(block)));
    }
    return profile;
}

void TextConverter::work(Job& job, std::size_t worker) {
    std::vector<std::jthread> helpers;
    TextBlock block;
    for (std::unique_lock lock(job.mutex); !job.isDone;) {
        const std::size_t index = job.blocks.size();
        job.blocks.emplace_back();
        auto result = withoutExceptions(job.file, [&]() -> Result<FileProfile> {
            job.isDone = true;
            job.isDone = !TRY(job.reader->read(block));
            if (!job.isDone && worker + 1 < m_writers.size() && helpers.empty()) {
                helpers.emplace_back([&] { work(job, worker + 1); });
            }
            lock.unlock();
            return store(job, block, index, worker);
        });
        if (!lock.owns_lock()) {
            lock.lock();
        }
        job.isDone |= !result;
        job.blocks[index] = std::move(result);
    }
}

Result<FileProfile> TextConverter::store(const Job& job, const TextBlock& block, std::size_t index,
                                         std::size_t worker) {
    FileProfile profile;
    profile.columns = TRY(profileBlock(block, job.file, m_settings));
    chooseStorage(profile.columns, std::ssize(block.lines), job.file);
    std::unique_ptr<PartWriter>& writer = m_writers[worker];
    if (!writer) {
        writer = TRY(PartWriter::open(m_scratchFolder / fmt::format("spill{}", worker), m_stop));
    }
    const Path part = job.folder / partName(index);
    TRY(writer->write(block, profile.columns, part));
    profile.parts.push_back({block.columns.size()});
    return profile;
}

} // namespace penstock
