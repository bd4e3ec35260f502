#include "folder_table.h"

#include "core/io/file_lock.h"
#include "core/io/fingerprint.h"
#include "core/model/text.h"

#include <unistd.h>

namespace penstock {
namespace {

struct Row {
    std::string key;
    std::string value;
};

Path fileOf(const Path& folder, std::string_view key) {
    return folder / (fingerprint(key) + ".row");
}

// The first line holds the row's end in milliseconds since 1970, and the size of its key.
std::string encode(std::string_view key, std::string_view value, Instant end) {
    return fmt::format("{} {}\n{}{}", end.time_since_epoch().count(), key.size(), key, value);
}

/// Nothing for a row that is missing or has expired.
Result<std::optional<Row>> readRow(const Path& file) {
    const auto bytes = TRY(readFileIfAny(file));
    if (!bytes) {
        return std::nullopt;
    }
    const std::size_t start = bytes->find('\n') + 1;
    const auto header = split(trimmed(std::string_view(*bytes).substr(0, start)), ' ');
    const auto end = header.size() == 2 ? parseNumber(header[0]) : std::nullopt;
    const auto keySize = end ? parseNumber<std::size_t>(header[1]) : std::nullopt;
    if (!keySize || *keySize > bytes->size() - start) {
        return fail("{} is damaged", file.string());
    }
    if (Instant(Duration(*end)) <= currentInstant()) {
        return std::nullopt;
    }
    return Row{bytes->substr(start, *keySize), bytes->substr(start + *keySize)};
}

template <typename Answers, typename Item, typename Ask>
Result<Answers> askOfEach(const std::vector<Item>& items, Ask ask) {
    Answers answers;
    for (const Item& item : items) {
        answers.push_back(TRY(ask(item)));
    }
    return answers;
}

} // namespace

template <typename T, typename Work>
void FolderTable::enqueue(Deadline deadline, Done<T> done, Work work) {
    m_calls.add([this, deadline, done = std::move(done), work = std::move(work)] {
        done([&]() -> Result<T> {
            const FileLock lock = TRY(FileLock::acquire(m_folder / "lock", FileLock::Mode::Exclusive));
            if (std::chrono::steady_clock::now() > deadline) {
                return fail(Error::Kind::Unreachable, "{} was busy for too long", m_folder.string());
            }
            return work();
        }());
    });
}

Result<std::optional<std::string>> FolderTable::read(std::string_view key) const {
    return TRY(readRow(fileOf(m_folder, key))).transform([](Row row) { return std::move(row.value); });
}

Result<void> FolderTable::write(std::string_view key, std::optional<std::string_view> value) const {
    const Path file = fileOf(m_folder, key);
    if (!value) {
        return ::unlink(file.c_str()) == 0 || errno == ENOENT ? Result<void>() : fileFailure("remove", file);
    }
    const Instant end = m_ttl ? currentInstant() + *m_ttl : Instant::max();
    return replaceFile(file, encode(key, *value, end), Durability::Cached);
}

void FolderTable::get(std::vector<std::string> keys, Deadline deadline, Done<Values> done) {
    enqueue(deadline, std::move(done), [this, keys = std::move(keys)] {
        return askOfEach<Values>(keys, [&](const std::string& key) { return read(key); });
    });
}

void FolderTable::put(RowBlock rows, Deadline deadline, Done<void> done) {
    enqueue(deadline, std::move(done), [this, rows = std::move(rows)]() -> Result<void> {
        for (std::size_t row = 0; row < rows.rowCount(); ++row) {
            TRY(write(rows.key(row), rows.value(row)));
        }
        return {};
    });
}

void FolderTable::remove(std::vector<std::string> keys, Deadline deadline, Done<void> done) {
    enqueue(deadline, std::move(done), [this, keys = std::move(keys)]() -> Result<void> {
        for (const std::string& key : keys) {
            TRY(write(key, std::nullopt));
        }
        return {};
    });
}

void FolderTable::compareAndSet(std::vector<Swap> swaps, Deadline deadline, Done<Presence> done) {
    enqueue(deadline, std::move(done), [this, swaps = std::move(swaps)] {
        return askOfEach<Presence>(swaps, [&](const Swap& swap) -> Result<bool> {
            const bool isAsExpected = TRY(read(swap.key)) == swap.expected;
            TRY(isAsExpected ? write(swap.key, swap.replacement) : Result<void>());
            return isAsExpected;
        });
    });
}

void FolderTable::has(std::vector<std::string> keys, Deadline deadline, Done<Presence> done) {
    enqueue(deadline, std::move(done), [this, keys = std::move(keys)] {
        return askOfEach<Presence>(
            keys, [&](const std::string& key) -> Result<bool> { return TRY(read(key)).has_value(); });
    });
}

void FolderTable::renew(std::vector<std::string> keys, Deadline deadline, Done<Presence> done) {
    enqueue(deadline, std::move(done), [this, keys = std::move(keys)] {
        return askOfEach<Presence>(keys, [&](const std::string& key) -> Result<bool> {
            const auto value = TRY(read(key));
            TRY(write(key, value));
            return value.has_value();
        });
    });
}

void FolderTable::listKeys(std::string /*cursor*/, Deadline deadline, Done<KeyPage> done) {
    enqueue(deadline, std::move(done), [this]() -> Result<KeyPage> {
        KeyPage page;
        for (const auto& entry : TRY(listFolder(m_folder))) {
            if (auto row = entry.path().extension() == ".row" ? TRY(readRow(entry)) : std::nullopt) {
                page.keys.push_back(std::move(row->key));
            }
        }
        return page;
    });
}

void FolderTable::barrier(Deadline deadline, Done<void> done) {
    enqueue(deadline, std::move(done), [] { return Result<void>(); });
}

} // namespace penstock
