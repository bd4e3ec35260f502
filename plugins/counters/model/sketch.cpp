#include "plugins/counters/model/sketch.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

namespace penstock::counters {
namespace {

constexpr int indexBits = 14;
constexpr std::size_t registers = 1 << indexBits;
constexpr int highestRank = userHashBits - indexBits + 1;

constexpr std::string_view digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";
constexpr int bitsPerDigit = 6;
constexpr std::size_t digitsPerUser = userHashBits / bitsPerDigit;
constexpr char ranksSign = '*';

constexpr auto digitValues = [] {
    std::array<std::uint8_t, 256> values{};
    values.fill(UINT8_MAX);
    for (std::size_t i = 0; i < digits.size(); ++i) {
        values[static_cast<std::uint8_t>(digits[i])] = static_cast<std::uint8_t>(i);
    }
    return values;
}();

std::uint8_t valueOf(char digit) {
    return digitValues[static_cast<std::uint8_t>(digit)];
}

// What the empty registers stand for in Ertl's estimator, which needs no table of biases.
double weightOfEmpty(double share) {
    double sum = share;
    for (int power = 0; power < 32; ++power) {
        share *= share;
        sum += std::ldexp(share, power);
    }
    return sum;
}

} // namespace

UserHash hashOfUser(std::string_view id) {
    return std::max<UserHash>(XXH3_64bits(id.data(), id.size()) >> (64 - userHashBits), 1);
}

void Sketch::add(std::span<UserHash> users) {
    // A slice at a time, since nothing needs sorting once there are too many.
    while (!users.empty() && isExact()) {
        const std::span slice = users.first(std::min(users.size(), 2 * mostExact));
        std::ranges::sort(slice);
        addSorted({slice.begin(), std::ranges::unique(slice).begin()});
        users = users.subspan(slice.size());
    }
    rank(users);
}

void Sketch::add(const Sketch& other) {
    if (other.isExact()) {
        isExact() ? addSorted(other.m_users) : rank(other.m_users);
        return;
    }
    m_ranks.resize(registers);
    rank(std::exchange(m_users, {}));
    const std::uint8_t* __restrict theirs = other.m_ranks.data();
    std::uint8_t* __restrict ours = m_ranks.data();
    for (std::size_t i = 0; i < registers; ++i) {
        ours[i] = std::max(ours[i], theirs[i]);
    }
}

void Sketch::addSorted(std::span<const UserHash> users) {
    if (users.empty()) {
        return;
    }
    std::vector<UserHash> all(m_users.size() + users.size());
    all.erase(std::ranges::set_union(m_users, users, all.begin()).out, all.end());
    m_users = std::move(all);
    if (m_users.size() > mostExact) {
        m_ranks.resize(registers);
        rank(std::exchange(m_users, {}));
    }
}

void Sketch::rank(std::span<const UserHash> users) {
    for (const UserHash user : users) {
        std::uint8_t& held = m_ranks[user % registers];
        held = std::max(held, static_cast<std::uint8_t>(highestRank - std::bit_width(user >> indexBits)));
    }
}

std::int64_t Sketch::count() const {
    if (isExact()) {
        return std::ssize(m_users);
    }
    std::array<int, highestRank + 1> histogram{};
    for (const std::uint8_t rank : m_ranks) {
        ++histogram[rank];
    }
    constexpr auto size = static_cast<double>(registers);
    double sum = size * weightOfEmpty(histogram[0] / size);
    for (int rank = 1; rank <= highestRank; ++rank) {
        sum += std::ldexp(histogram[rank], -rank);
    }
    return std::max<std::int64_t>(std::llround(size * size / (2 * std::numbers::ln2 * sum)), mostExact + 1);
}

void Sketch::appendTo(TextBuffer& out) const {
    char* next = out.room(1 + m_ranks.size() + m_users.size() * digitsPerUser);
    if (!isExact()) {
        *next++ = ranksSign;
        next = std::ranges::transform(m_ranks, next, [](std::uint8_t rank) { return digits[rank]; }).out;
    }
    for (const UserHash user : m_users) {
#pragma GCC unroll 8
        for (int shift = userHashBits - bitsPerDigit; shift >= 0; shift -= bitsPerDigit) {
            *next++ = digits[(user >> shift) % digits.size()];
        }
    }
    out.commit(next);
}

std::optional<Sketch> Sketch::parse(std::string_view text) {
    Sketch sketch;
    if (text.starts_with(ranksSign) && text.size() == registers + 1) {
        sketch.m_ranks.resize(registers);
        std::ranges::transform(text.substr(1), sketch.m_ranks.begin(), valueOf);
        return std::ranges::max(sketch.m_ranks) <= highestRank ? std::optional(std::move(sketch))
                                                               : std::nullopt;
    }
    sketch.m_users.resize(text.size() / digitsPerUser);
    const char* next = text.data();
    unsigned seen = 0;
    for (UserHash& user : sketch.m_users) {
        UserHash value = 0;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < digitsPerUser; ++i) {
            const std::uint8_t digit = valueOf(*next++);
            seen |= digit;
            value = value << bitsPerDigit | digit;
        }
        user = value;
    }
    return text.size() % digitsPerUser == 0 && seen < digits.size() ? std::optional(std::move(sketch))
                                                                    : std::nullopt;
}

} // namespace penstock::counters
