#include "core/net/token.h"

#include "core/model/text.h"

#include <QCryptographicHash>
#include <QRandomGenerator>
#include <fmt/format.h>

#include <sys/stat.h>

namespace penstock {

std::string newToken() {
    std::array<quint32, 8> bits{};
    QRandomGenerator::system()->generate(bits.begin(), bits.end());
    return fmt::format("{:08x}", fmt::join(bits, ""));
}

std::string hashOfToken(std::string_view token) {
    return QCryptographicHash::hash(QByteArrayView(token), QCryptographicHash::Sha256).toHex().toStdString();
}

Result<std::string> tokenInFile(const Path& file) {
    std::string token(trimmed(TRY(readFileIfAny(file)).value_or("")));
    if (token.empty()) {
        token = newToken();
        TRY(replaceFile(file, token, Durability::OnDisk));
        ::chmod(file.c_str(), 0600);
    }
    return token;
}

} // namespace penstock
