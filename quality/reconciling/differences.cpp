#include "quality/reconciling/differences.h"

#include "core/model/text.h"

#include <xxhash.h>

#include <algorithm>

namespace penstock {

void Differences::addExample(Difference kind, Example example) {
    if (wantsExample(kind)) {
        m_examples.at(std::to_underlying(kind)).push_back(std::move(example));
    }
}

std::int64_t Differences::total() const {
    return std::ranges::fold_left(m_counts, std::int64_t{0}, std::plus());
}

std::string Differences::summary() const {
    if (total() == 0) {
        return caveat;
    }
    return fmt::format("{} missing, {} extra, {} different{}{}", grouped(m_counts[0]), grouped(m_counts[1]),
                       grouped(m_counts[2]), caveat.empty() ? "" : "; ", caveat);
}

Sample Differences::sample(std::int64_t most) const {
    constexpr std::size_t longestValue = 200;
    Sample sample{{"difference", "key", "column", "checked", "other"}, {}};
    for (std::size_t turn = 0; turn < mostExamples * m_examples.size() && std::ssize(sample.rows) < most;
         ++turn) {
        const std::size_t kind = turn % m_examples.size();
        if (const std::size_t index = turn / m_examples.size(); index < m_examples[kind].size()) {
            const auto& [key, column, checked, other] = m_examples[kind][index];
            sample.rows.push_back({std::string(namesOf(Difference())[kind]), key, column, checked, other});
            for (auto& value : sample.rows.back()) {
                value = value.transform([&](auto& text) { return shortened(validUtf8(text), longestValue); });
            }
        }
    }
    return sample;
}

unsigned __int128 hashOfText(std::string_view text) {
    return std::bit_cast<unsigned __int128>(XXH3_128bits(text.data(), text.size()));
}

} // namespace penstock
