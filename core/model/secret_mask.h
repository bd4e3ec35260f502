#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace penstock {

/// Replaces secrets with `***` in text that arrives in pieces, wherever the pieces break. It needs only the
/// standard library, since the shim is built with it.
class SecretMask {
public:
    explicit SecretMask(std::vector<std::string> secrets);

    /// What is now safe to show. A tail that may be the start of a secret is held back.
    std::string push(std::string_view piece);
    /// What was held back, at the end of the text. The mask can then take another.
    std::string finish();
    std::string apply(std::string_view text);

private:
    std::string release(std::size_t count);

    std::vector<std::string> m_secrets;
    std::string m_held;
    std::size_t m_maskedAhead =
        0; ///< How much of the held text is the rest of a secret that is already replaced.
};

} // namespace penstock
