#include "core/model/secret_mask.h"

#include <algorithm>

namespace penstock {

SecretMask::SecretMask(std::vector<std::string> secrets) : m_secrets(std::move(secrets)) {
    std::erase(m_secrets, "");
}

std::string SecretMask::push(std::string_view piece) {
    m_held += piece;
    std::size_t safe = m_held.size();
    for (const std::string& secret : m_secrets) {
        for (auto at = m_held.size() - std::min(m_held.size(), secret.size() - 1); at < safe; ++at) {
            if (secret.starts_with(std::string_view(m_held).substr(at))) {
                safe = at;
            }
        }
    }
    return release(safe);
}

std::string SecretMask::finish() {
    return release(m_held.size());
}

std::string SecretMask::apply(std::string_view text) {
    const std::string start = push(text);
    return start + finish();
}

std::string SecretMask::release(std::size_t count) {
    std::vector<std::pair<std::size_t, std::size_t>> found;
    for (const std::string& secret : m_secrets) {
        for (auto at = m_held.find(secret); at < count; at = m_held.find(secret, at + 1)) {
            found.emplace_back(at, at + secret.size());
        }
    }
    std::ranges::sort(found);
    std::string shown;
    std::size_t done = m_maskedAhead;
    for (const auto& [begin, end] : found) {
        if (begin >= done) {
            shown.append(m_held, done, begin - done).append("***");
        }
        done = std::max(done, end);
    }
    if (done < count) {
        shown.append(m_held, done, count - done);
    }
    m_maskedAhead = std::max(done, count) - count;
    m_held.erase(0, count);
    return shown;
}

} // namespace penstock
