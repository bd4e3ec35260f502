#include "plugins/transfer/records/key_list.h"

#include <xxhash.h>

#include <bit>

namespace penstock {
namespace {

// A record is a key's length and its bytes.
using Length = std::uint32_t;

std::uint64_t hashOf(std::string_view key) {
    return XXH3_64bits(key.data(), key.size());
}

/// One part of a list, in memory.
class Part {
public:
    Result<std::span<const std::string_view>> read(const KeyList& list, std::uint32_t part) {
        m_bytes.clear();
        m_keys.clear();
        for (const RecordFile& file : list) {
            TRY(file.read(part, [&](std::string_view records) { m_bytes += records; }));
        }
        for (std::string_view rest = m_bytes; !rest.empty(); rest.remove_prefix(m_keys.back().size())) {
            const auto length = takeFront<Length>(rest);
            m_keys.emplace_back(rest.data(), length);
        }
        return m_keys;
    }

private:
    std::string m_bytes;
    std::vector<std::string_view> m_keys;
};

/// A set of texts that lie elsewhere.
class TextSet {
public:
    void reset(std::size_t mostTexts) { m_slots.assign(std::bit_ceil(2 * mostTexts + 1), {}); }

    /// False if it was there already.
    bool insert(const std::string_view& text) {
        const std::uint64_t hash = hashOf(text);
        for (std::size_t at = hash;; ++at) {
            Slot& slot = m_slots[at & (m_slots.size() - 1)];
            if (slot.text == nullptr) {
                slot = {hash, &text};
                return true;
            }
            if (slot.hash == hash && *slot.text == text) {
                return false;
            }
        }
    }

private:
    struct Slot {
        std::uint64_t hash = 0;
        const std::string_view* text = nullptr;
    };

    std::vector<Slot> m_slots;
};

} // namespace

Result<KeyWriter> KeyWriter::create(const Path& folder) {
    return KeyWriter(TRY(RecordWriter::create(folder, ".keys")));
}

void KeyWriter::add(std::string_view key) {
    // The low bits are left to place it in a TextSet.
    m_file.add((hashOf(key) >> 32) % RecordWriter::partCount, bytesOf(static_cast<Length>(key.size())), key);
}

Result<KeyList> KeyWriter::finish() && {
    return KeyList{TRY(std::move(m_file).finish())};
}

std::int64_t countOf(const KeyList& list) {
    std::int64_t count = 0;
    for (const RecordFile& file : list) {
        count += file.recordCount();
    }
    return count;
}

Result<void> forEachPart(const KeyList& list,
                         const std::function<Result<void>(std::span<const std::string_view>)>& take) {
    Part memory;
    for (std::uint32_t part = 0; part < RecordWriter::partCount; ++part) {
        TRY(take(TRY(memory.read(list, part))));
    }
    return {};
}

Result<void> compareKeys(const KeyList& base, const KeyList& other, const KeyVisitor& extra,
                         const KeyVisitor& repeated) {
    Part baseMemory;
    Part otherMemory;
    TextSet seen;
    for (std::uint32_t part = 0; part < RecordWriter::partCount; ++part) {
        const auto baseKeys = TRY(baseMemory.read(base, part));
        const auto otherKeys = TRY(otherMemory.read(other, part));
        seen.reset(baseKeys.size() + otherKeys.size());
        for (const std::string_view& key : baseKeys) {
            if (!seen.insert(key) && repeated) {
                repeated(key);
            }
        }
        for (const std::string_view& key : otherKeys) {
            if (seen.insert(key)) {
                extra(key);
            }
        }
    }
    return {};
}

} // namespace penstock
