#pragma once

#include "plugins/transfer/records/record_file.h"

// Lists of keys on disk. Each is divided into parts by the keys' hashes, so that lists of any length can be
// compared one part at a time.
namespace penstock {

/// The keys in all of the files.
using KeyList = std::vector<RecordFile>;
using KeyVisitor = std::function<void(std::string_view key)>;

class KeyWriter {
public:
    static Result<KeyWriter> create(const Path& folder);

    void add(std::string_view key);
    Result<KeyList> finish() &&;

private:
    explicit KeyWriter(RecordWriter file) : m_file(std::move(file)) {}

    RecordWriter m_file;
};

std::int64_t countOf(const KeyList& list);

/// Hands over every key, some at a time and in no order. The texts last only for the call.
Result<void> forEachPart(const KeyList& list,
                         const std::function<Result<void>(std::span<const std::string_view>)>& take);

/// Gives `extra` each key of `other` that `base` lacks, once. Any `repeated` gets each further copy of a key
/// in `base`.
Result<void> compareKeys(const KeyList& base, const KeyList& other, const KeyVisitor& extra,
                         const KeyVisitor& repeated = {});

} // namespace penstock
