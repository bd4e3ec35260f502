#pragma once

#include <set>
#include <string>

// DuckDB 1.4.4 gives the branches of `a UNION ALL (b UNION ALL c)` the same batch numbers. On several threads
// it then reorders rows, leaves some out of a streamed result, or hangs. On one thread it uses no batch
// numbers.
namespace penstock {

/// Tells from their words which of a session's statements may have a union in their plan.
class UnionWatch {
public:
    /// Takes each statement in turn, and remembers the views and macros that hold a union.
    bool mayRunUnion(std::string_view sql);

private:
    std::set<std::string> m_names{"union"}; ///< In lower case.
};

/// Whether a plan, from `EXPLAIN (FORMAT json)`, has one union in a later branch of another. True if it
/// cannot be read.
bool hasNestedUnion(std::string_view plan);

} // namespace penstock
