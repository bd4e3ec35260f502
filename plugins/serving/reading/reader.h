#pragma once

#include "plugins/serving/reading/row_cache.h"

namespace penstock {

/// Joins the reads that arrive in one turn of the loop into few calls, none of much over 100 KB.
class Reader {
public:
    using Rows = std::span<const std::optional<std::string>>;
    using Take = std::move_only_function<void(const Result<Rows>&)>;

    Reader(EventLoop& loop, Mailbox mailbox, RowCache::Fetch fetch)
        : m_mailbox(std::move(mailbox)), m_fetch(std::move(fetch)), m_patience(loop, [this] { flush(); }) {}

    /// The most keys to give `read` at once, going by the rows seen so far.
    std::size_t keysPerCall() const { return m_keysPerCall; }
    /// `take` is called later, on the loop's thread. The keys must last as long as it does.
    void read(std::span<const std::string> keys, Take take) {
        add({.borrowed = keys, .take = std::move(take)});
    }
    void readOne(std::string key, Take take) { add({.own = std::move(key), .take = std::move(take)}); }

private:
    struct Part {
        std::span<const std::string> borrowed{};
        std::optional<std::string> own{};
        Take take;

        std::span<const std::string> keys() const { return own ? std::span(&*own, 1) : borrowed; }
    };

    void add(Part part);
    void flushUnlessBusy();
    void flush();
    void fetch(std::vector<std::string> keys, std::vector<Part> parts);
    void learnFrom(const RowTable::Values& rows);

    Mailbox m_mailbox;
    RowCache::Fetch m_fetch;
    std::vector<std::string> m_keys;
    std::vector<Part> m_parts;
    bool m_isFlushDue = false;
    int m_callsUnderWay = 0;
    Timer m_patience;
    double m_rowBytes = 0;
    std::size_t m_keysPerCall = 4;
};

} // namespace penstock
