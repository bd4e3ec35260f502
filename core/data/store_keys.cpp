#include "core/data/store_keys.h"

#include <cstring>

namespace penstock {

StoreKeys::StoreKeys(const ServedTable& table)
    : m_prefix(table.storeName + "." + table.family + ":"), m_isPlain(table.keyFormat == KeyFormat::Plain) {}

std::string_view StoreKeys::of(std::string_view key, std::string& scratch) const {
    return m_isPlain ? scratch.assign(m_prefix).append(key) : scratch = std::to_string(murmur(key, scratch));
}

std::int64_t StoreKeys::murmur(std::string_view key, std::string& scratch) const {
    constexpr std::uint64_t seed = 0xE17A1465;
    constexpr std::uint64_t multiplier = 0xC6A4A7935BD1E995;
    const auto fold = [](std::uint64_t value) { return value ^ (value >> 47); };

    std::string_view rest = scratch.assign(m_prefix).append(key);
    std::uint64_t hash = seed ^ (rest.size() * multiplier);
    while (!rest.empty()) {
        std::uint64_t word = 0;
        const std::size_t size = std::min(rest.size(), sizeof word);
        std::memcpy(&word, rest.data(), size);
        rest.remove_prefix(size);
        hash = (hash ^ (size == sizeof word ? fold(word * multiplier) * multiplier : word)) * multiplier;
    }
    return static_cast<std::int64_t>(fold(fold(hash) * multiplier));
}

} // namespace penstock
