#include "core/data/hash_ring.h"

#include <QCryptographicHash>

#include <algorithm>
#include <array>
#include <cstring>

namespace penstock {
namespace {

std::array<std::uint32_t, 4> md5Words(std::string_view text) {
    thread_local QCryptographicHash md5(QCryptographicHash::Md5);
    md5.reset();
    md5.addData(QByteArrayView(text.data(), std::ssize(text)));
    std::array<std::uint32_t, 4> words{};
    std::memcpy(words.data(), md5.resultView().data(), sizeof words);
    return words;
}

} // namespace

HashRing::HashRing(std::span<const std::string> nodeNames) {
    constexpr int digestsPerNode = 40;
    for (std::size_t node = 0; nodeNames.size() > 1 && node < nodeNames.size(); ++node) {
        for (int digest = 0; digest < digestsPerNode; ++digest) {
            for (const auto point : md5Words(nodeNames[node] + "-" + std::to_string(digest))) {
                m_points.emplace_back(point, node);
            }
        }
    }
    std::ranges::sort(m_points, {},
                      [&](const auto& point) { return std::tie(point.first, nodeNames[point.second]); });
}

std::size_t HashRing::nodeOf(std::string_view key) const {
    if (m_points.empty()) {
        return 0;
    }
    const auto next = std::ranges::lower_bound(m_points, std::pair(md5Words(key)[0], std::size_t{0}));
    return (next == m_points.end() ? m_points.front() : *next).second;
}

} // namespace penstock
