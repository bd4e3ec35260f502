#include "plugins/serving/reading/reader.h"

#include <algorithm>
#include <cmath>

namespace penstock {

void Reader::add(Part part) {
    if (m_keys.size() + part.keys().size() > m_keysPerCall) {
        flush();
    }
    m_keys.append_range(part.keys());
    m_parts.push_back(std::move(part));
    if (!std::exchange(m_isFlushDue, true)) {
        m_mailbox.post([this] { flushUnlessBusy(); });
    }
}

// Left to themselves, calls under load crumble to a key each. So reads gather until a call ends, but only for
// a moment, since that call may hang.
void Reader::flushUnlessBusy() {
    constexpr int mostAtOnce = 4;
    if (m_callsUnderWay < mostAtOnce) {
        flush();
    } else {
        m_patience.start(Duration(2));
    }
}

void Reader::flush() {
    m_isFlushDue = false;
    if (m_parts.empty()) {
        return;
    }
    auto parts = std::exchange(m_parts, {});
    auto keys = std::exchange(m_keys, {});
    m_keys.reserve(keys.size());
    m_parts.reserve(parts.size());
    fetch(std::move(keys), std::move(parts));
}

void Reader::fetch(std::vector<std::string> keys, std::vector<Part> parts) {
    auto take = [this, parts = std::make_shared<std::vector<Part>>(std::move(parts))](
                    const Result<RowTable::Values>& rows) {
        --m_callsUnderWay;
        flush();
        if (rows) {
            learnFrom(*rows);
        }
        // A store that answers may have objected to one request's key, which must not fail the others.
        const bool triesApart = !rows && parts->size() > 1 && rows.error().kind != Error::Kind::Unreachable;
        std::size_t first = 0;
        for (Part& part : *parts) {
            const std::size_t count = part.keys().size();
            if (triesApart) {
                std::vector<std::string> own(std::from_range, part.keys());
                std::vector<Part> alone;
                alone.push_back(std::move(part));
                fetch(std::move(own), std::move(alone));
            } else {
                part.take(rows ? Result<Rows>(Rows(*rows).subspan(first, count)) : Failure(rows.error()));
            }
            first += count;
        }
    };
    ++m_callsUnderWay;
    m_fetch(std::move(keys), std::move(take));
}

// Calls shrink at once, and grow by steps, since the next rows may be larger than the last.
void Reader::learnFrom(const RowTable::Values& rows) {
    constexpr double bytesPerCall = 100'000;
    // It also bounds a call whose rows turn out far larger than any before.
    constexpr double bytesPerKey = 400;
    double bytes = 0;
    double found = 0;
    for (const auto& row : rows) {
        bytes += row ? static_cast<double>(row->size()) : 0;
        found += row ? 1 : 0;
    }
    if (found > 0) {
        m_rowBytes = std::max(bytes / found, std::lerp(m_rowBytes, bytes / found, 0.2));
    }
    m_keysPerCall = std::clamp<std::size_t>(
        static_cast<std::size_t>(bytesPerCall / (m_rowBytes + bytesPerKey)), 1, 2 * m_keysPerCall);
}

} // namespace penstock
