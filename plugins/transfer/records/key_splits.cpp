#include "plugins/transfer/records/key_splits.h"

#include <algorithm>

namespace penstock {

Result<KeySplits> KeySplits::read(const Path& path) {
    const std::string bytes = TRY(readFileIfAny(path)).value_or("");
    if (bytes.size() % sizeof(Entry) != 0) {
        return fail("{} is damaged; a sync of the table writes it afresh", path.string());
    }
    KeySplits splits;
    splits.m_entries.resize(bytes.size() / sizeof(Entry));
    std::ranges::copy(std::as_bytes(std::span(bytes)),
                      std::as_writable_bytes(std::span(splits.m_entries)).begin());
    return splits;
}

Result<void> KeySplits::write(const Path& path) const {
    if (m_entries.empty() && !pathExists(path)) {
        return {};
    }
    return replaceFile(path,
                       {reinterpret_cast<const char*>(m_entries.data()), m_entries.size() * sizeof(Entry)},
                       Durability::OnDisk);
}

void KeySplits::add(const KeyHash& key, const TextRow& parts) {
    std::string lengths;
    for (const auto& part : parts) {
        lengths += std::to_string(part ? part->size() : 0) + ",";
    }
    m_entries.push_back({key, KeyHash::of(lengths).low});
}

std::vector<KeyHash> KeySplits::merge(const KeySplits& earlier) {
    m_entries.insert(m_entries.end(), earlier.m_entries.begin(), earlier.m_entries.end());
    std::ranges::sort(m_entries);
    m_entries.erase(std::ranges::unique(m_entries).begin(), m_entries.end());
    std::vector<KeyHash> clashes;
    for (std::size_t i = 1; i < m_entries.size(); ++i) {
        if (m_entries[i].key == m_entries[i - 1].key) {
            clashes.push_back(m_entries[i].key);
        }
    }
    return clashes;
}

} // namespace penstock
