#pragma once

#include "plugins/transfer/to_store/source_pass.h"

namespace penstock {

/// The rows of a source that cannot be written.
class Rejects {
public:
    /// `load` must outlive it.
    explicit Rejects(const Load& load) : m_load(load), m_draft(load.scratch / "rejects") {}

    /// As `RowHandlers::rejected`.
    Result<void> add(const SourceRow& row, std::size_t bytes);
    /// Refuses, with examples, more of them than the load tolerates.
    Result<void> judge(std::int64_t rowsRead) const;
    /// Puts their file where it stays, and gives its path from the project's folder. Empty if there are none.
    Result<std::string> keep() const;

private:
    const Load& m_load;
    Path m_draft;
    Descriptor m_file;
    std::int64_t m_nullKeys = 0;
    std::int64_t m_oversized = 0;
    std::vector<std::string> m_examples;
};

} // namespace penstock
