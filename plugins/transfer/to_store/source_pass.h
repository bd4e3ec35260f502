#pragma once

#include "plugins/transfer/to_store/holdings.h"
#include "plugins/transfer/to_store/row_sample.h"

namespace penstock {

/// One row of the source, for the length of a call.
struct SourceRow {
    std::span<const Column> columns; ///< Those that were read.
    std::span<const std::size_t> keyColumns;
    const Batch& batch;
    std::int64_t index;                  ///< In the batch.
    std::int64_t number;                 ///< In the source, from 1.
    std::optional<std::string_view> key; ///< Nothing if a part of it is NULL.
    KeyHash keyHash;

    TextRow keyParts() const;
    /// `"a"` or `("a", NULL)`, for messages.
    std::string shownKey() const;
};

/// What to do with the rows. Any may be left out.
struct RowHandlers {
    /// Each row that can be written.
    std::function<void(const SourceRow&)> accepted{};
    /// Each of the others: its key is NULL, or else its stored form takes `bytes`, which is too many.
    std::function<Result<void>(const SourceRow&, std::size_t bytes)> rejected{};
    /// The accepted rows that the store lacks, in their stored form. After it gives false it gets no more.
    std::function<Result<bool>(RowBlock)> changed{};
};

struct SourcePass {
    std::int64_t read = 0;
    std::int64_t rejected = 0;
    std::int64_t unchanged = 0;
    std::uint64_t keySum = 0; ///< Equal for the same accepted keys in any order.
    // These need a pass over whole rows.
    std::optional<RecordFile> hashes{}; ///< For a sync.
    RowSample changedSample{};
    RowSample unchangedSample{};

    std::int64_t changed() const { return read - rejected - unchanged; }
};

enum class PassDepth { Keys, WholeRows };

/// Streams the source once, in bounded memory, sorting its rows into rejected, unchanged and changed. From
/// the keys alone, every row with a key counts as changed, and none is encoded.
Result<SourcePass> passOverSource(const Load& load, PassDepth depth, const Holdings& holdings,
                                  const RowHandlers& handlers);

} // namespace penstock
