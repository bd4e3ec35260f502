#include "plugins/transfer/to_store/source_pass.h"

#include "core/data/row_encoder.h"
#include "core/io/channel.h"

#include <thread>

namespace penstock {
namespace {

// A block is small enough to stay in the processor's cache between being encoded and being sent.
constexpr std::size_t bytesPerBlock = 256 << 10;

/// Reads ahead of its caller.
class Prefetcher {
public:
    explicit Prefetcher(BatchReader& reader)
        : m_thread([this, &reader] {
              for (bool hasMore = true; hasMore;) {
                  auto batch = reader.next();
                  hasMore = batch && *batch;
                  hasMore &= m_batches.send(std::move(batch));
              }
              m_batches.close();
          }) {}
    Prefetcher(Prefetcher&&) = delete;
    ~Prefetcher() { m_batches.close(); }

    Result<std::optional<Batch>> next() { return m_batches.receive().value_or(std::optional<Batch>()); }

private:
    Channel<Result<std::optional<Batch>>> m_batches{2};
    std::jthread m_thread;
};

Result<std::vector<std::size_t>> keyPositions(const Load& load, std::span<const Column> columns) {
    std::vector<std::size_t> positions;
    for (const auto& name : load.target.key) {
        positions.push_back(
            TRY(positionOfColumn(columns, name)
                    .within(fmt::format("the key of {} is not in {}", load.target.name, load.sourceName))));
    }
    return positions;
}

class Sorter {
public:
    Sorter(const Load& load, PassDepth depth, const Holdings& holdings, const RowHandlers& handlers,
           std::span<const Column> columns, RowEncoder encoder)
        : m_load(load),
          m_holdings(holdings),
          m_handlers(handlers),
          m_columns(columns),
          m_encoder(std::move(encoder)),
          m_largestRow(load.store.traits().largestRow),
          m_readsValues(depth == PassDepth::WholeRows),
          m_encodes(m_readsValues && handlers.changed) {}

    Result<SourcePass> run(BatchReader& reader) && {
        m_keyColumns = TRY(keyPositions(m_load, m_columns));
        if (m_readsValues && m_load.isSync) {
            m_hashFile.emplace(TRY(RecordWriter::create(m_load.scratch, ".hashes")));
        }
        Prefetcher batches(reader);
        while (const auto batch = TRY(batches.next())) {
            TRY(m_load.checkNotCancelled());
            hash(*batch);
            for (std::int64_t row = 0; row < batch->rowCount(); ++row) {
                TRY(sort(*batch, row));
            }
        }
        TRY(handOverBlock());
        if (m_hashFile) {
            m_pass.hashes = TRY(std::move(*m_hashFile).finish());
        }
        return std::move(m_pass);
    }

private:
    struct Key {
        std::size_t begin;
        std::size_t size;
        bool isWhole;
        KeyHash hash;
    };

    void hash(const Batch& batch) {
        m_keyTexts.clear();
        m_keys.clear();
        m_rowHashes.clear();
        for (std::int64_t row = 0; row < batch.rowCount(); ++row) {
            const std::size_t begin = m_keyTexts.size();
            const bool isWhole = m_encoder.appendKey(batch, row, m_keyTexts);
            const std::string_view text = m_keyTexts.view().substr(begin);
            m_keys.push_back({begin, text.size(), isWhole, KeyHash::of(text)});
            m_rowHashes.push_back(m_keys.back().hash.low);
        }
        for (std::size_t column = 0; m_hashFile && column < m_columns.size(); ++column) {
            if (!std::ranges::contains(m_keyColumns, column)) {
                m_columns[column].codec.stir(batch.column(column), m_rowHashes);
            }
        }
    }

    RowHash hashOf(std::size_t row) const { return {m_keys[row].hash.high, m_rowHashes[row]}; }

    Result<void> sort(const Batch& batch, std::int64_t index) {
        constexpr std::size_t lookAhead = 16;
        if (m_holdings.rows && index + lookAhead < m_keys.size()) {
            m_holdings.rows->prefetch(hashOf(index + lookAhead));
        }
        const Key& key = m_keys[index];
        SourceRow row{m_columns, m_keyColumns, batch, index, ++m_pass.read, std::nullopt, key.hash};
        if (!key.isWhole) {
            return reject(row, 0);
        }
        row.key = m_keyTexts.view().substr(key.begin, key.size);
        if (m_readsValues) {
            const bool isHeld = m_holdings.holds(hashOf(index));
            RowSample& sample = isHeld ? m_pass.unchangedSample : m_pass.changedSample;
            if (m_largestRow || sample.wants(key.hash)) {
                m_single.clear();
                TRY(m_encoder.appendRow(batch, index, m_single));
                if (m_single.byteCount() > m_largestRow.value_or(SIZE_MAX)) {
                    return reject(row, m_single.byteCount());
                }
            }
            if (sample.wants(key.hash)) {
                sample.add(*row.key, m_single.value(0));
            }
            if (m_hashFile) {
                m_hashFile->add(0, bytesOf(hashOf(index)));
            }
            if (isHeld) {
                ++m_pass.unchanged;
            } else if (m_encodes) {
                TRY(encode(batch, index));
            }
        }
        m_pass.keySum += key.hash.high;
        if (m_handlers.accepted) {
            m_handlers.accepted(row);
        }
        return {};
    }

    Result<void> reject(const SourceRow& row, std::size_t bytes) {
        ++m_pass.rejected;
        return m_handlers.rejected ? m_handlers.rejected(row, bytes) : Result<void>();
    }

    Result<void> encode(const Batch& batch, std::int64_t index) {
        if (m_block.rowCount() == 0) {
            m_block.buffer().room(bytesPerBlock + bytesPerBlock / 8);
        }
        TRY(m_encoder.appendRow(batch, index, m_block));
        return m_block.byteCount() >= bytesPerBlock ? handOverBlock() : Result<void>();
    }

    Result<void> handOverBlock() {
        if (m_block.rowCount() > 0) {
            m_encodes = TRY(m_handlers.changed(std::exchange(m_block, {})));
        }
        return {};
    }

    const Load& m_load;
    const Holdings& m_holdings;
    const RowHandlers& m_handlers;
    std::span<const Column> m_columns;
    RowEncoder m_encoder;
    std::optional<std::size_t> m_largestRow;
    bool m_readsValues;
    bool m_encodes;
    std::vector<std::size_t> m_keyColumns;
    std::optional<RecordWriter> m_hashFile;
    SourcePass m_pass;
    RowBlock m_block;
    RowBlock m_single;
    // Of the current batch.
    TextBuffer m_keyTexts;
    std::vector<Key> m_keys;
    std::vector<std::uint64_t> m_rowHashes;
};

} // namespace

TextRow SourceRow::keyParts() const {
    TextRow parts;
    for (const std::size_t column : keyColumns) {
        auto& part = parts.emplace_back();
        if (const ValueCodec& codec = columns[column].codec; !codec.isNull(batch.column(column), index)) {
            TextBuffer text;
            codec.appendText(batch.column(column), index, text);
            part = text.view();
        }
    }
    return parts;
}

std::string SourceRow::shownKey() const {
    std::vector<std::string> texts;
    for (const auto& part : keyParts()) {
        texts.push_back(part ? excerpt(*part) : "NULL");
    }
    return texts.size() == 1 ? texts.front() : "(" + join(texts, ", ") + ")";
}

Result<SourcePass> passOverSource(const Load& load, PassDepth depth, const Holdings& holdings,
                                  const RowHandlers& handlers) {
    std::vector<std::string> keyNames;
    for (const std::size_t column : TRY(keyPositions(load, load.columns))) {
        keyNames.push_back(load.engine.dialect().quoteName(load.columns[column].name));
    }
    const auto reader = TRY(load.engine.query(fmt::format(
        "SELECT {} FROM {}", depth == PassDepth::Keys ? join(keyNames, ", ") : "*", load.relation)));
    auto encoder = TRY(RowEncoder::create(reader->columns(), load.target.key).within(load.sourceName));
    return Sorter(load, depth, holdings, handlers, reader->columns(), std::move(encoder)).run(*reader);
}

} // namespace penstock
