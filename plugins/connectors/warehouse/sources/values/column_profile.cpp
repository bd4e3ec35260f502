#include "plugins/connectors/warehouse/sources/values/column_profile.h"

namespace penstock {

void ColumnProfile::append(const ColumnProfile& later) {
    isUnnamed &= later.isUnnamed;
    shape.add(later.shape);
    values += later.values;
    isStoredAlone |= later.isStoredAlone;
    isStoredInMap |= later.isStoredInMap;
    texts += later.texts;
    samples.insert(later.samples.begin(), later.samples.end());
}

void ColumnProfile::placeSamplesIn(const std::string& file) {
    for (auto& [trait, sample] : samples) {
        if (sample.file.empty()) {
            sample.file = file;
        }
    }
}

void ColumnProfile::keepSamples(std::uint32_t traits, std::string_view text, std::int64_t line) {
    using enum ValueShape::Trait;
    constexpr std::size_t longestSample = 100;
    for (const auto trait : {Text, CommaNumber, MaybeThousands, DayFirst, MonthFirst, EitherOrder}) {
        if ((traits & trait) != 0) {
            samples[trait] = {.file = {}, .line = line, .text = std::string(text.substr(0, longestSample))};
        }
    }
}

} // namespace penstock
