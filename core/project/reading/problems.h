#pragma once

#include "core/model/result.h"

#include <span>
#include <vector>

namespace penstock {

/// A mistake in a project's file.
struct Problem {
    std::string file; ///< From the project's folder.
    int line = 0;
    std::string message;

    /// `pipelines/a.yaml:4: message`
    std::string text() const { return fmt::format("{}:{}: {}", file, line, message); }
    auto operator<=>(const Problem&) const = default;
};

/// Gathers the mistakes in one file, so that all are reported at once.
class Problems {
public:
    explicit Problems(std::string file) : m_file(std::move(file)) {}

    void add(int line, std::string message);
    bool isEmpty() const { return m_problems.empty(); }
    std::size_t count() const { return m_problems.size(); }
    /// True once there are so many that looking for more helps nobody. Further ones are dropped.
    bool isFull() const;
    /// In the order of their lines, each once.
    std::vector<Problem> take();

private:
    std::string m_file;
    std::vector<Problem> m_problems;
};

/// An error with one line for each problem, if there are any.
Result<void> failOnAny(std::span<const Problem> problems);

} // namespace penstock
