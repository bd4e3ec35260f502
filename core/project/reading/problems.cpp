#include "core/project/reading/problems.h"

#include "core/model/text.h"

#include <algorithm>
#include <utility>

namespace penstock {

void Problems::add(int line, std::string message) {
    if (!isFull()) {
        m_problems.push_back({m_file, std::max(line, 1), std::move(message)});
    }
}

bool Problems::isFull() const {
    constexpr std::size_t most = 200;
    return m_problems.size() >= most;
}

std::vector<Problem> Problems::take() {
    const bool wasFull = isFull();
    std::ranges::sort(m_problems);
    const auto repeats = std::ranges::unique(m_problems);
    m_problems.erase(repeats.begin(), repeats.end());
    if (wasFull) {
        m_problems.push_back(
            {m_file, m_problems.back().line, "there may be more mistakes; mend these first"});
    }
    return std::exchange(m_problems, {});
}

Result<void> failOnAny(std::span<const Problem> problems) {
    if (problems.empty()) {
        return {};
    }
    std::vector<std::string> lines(problems.size());
    std::ranges::transform(problems, lines.begin(), &Problem::text);
    return invalid("{}", join(lines, "\n"));
}

} // namespace penstock
