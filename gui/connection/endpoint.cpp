#include "gui/connection/endpoint.h"

#include "core/io/file_lock.h"

#include <QCoreApplication>
#include <QHostAddress>

namespace penstock {
namespace {

QByteArray contentsOf(const QString& path) {
    return QByteArray::fromStdString(readFile(path.toStdString()).value_or(""));
}

} // namespace

bool isLoopback(const QUrl& url) {
    return url.host() == "localhost" || QHostAddress(url.host()).isLoopback();
}

bool hasDaemon(const QString& folder) {
    const auto lock =
        FileLock::tryAcquire(Path(folder.toStdString()) / ".penstock/locks/.project", FileLock::Mode::Shared);
    return lock && !*lock;
}

Locate locateInFolder(const QString& folder) {
    return [folder]() -> std::expected<Endpoint, QString> {
        // Once the daemon is gone its port may be anyone's, who must not get the token.
        const QString url = hasDaemon(folder) ? contentsOf(folder + "/.penstock/endpoint").trimmed() : "";
        if (url.isEmpty()) {
            return std::unexpected(
                QCoreApplication::translate("Endpoint", "No daemon is running for this project"));
        }
        return Endpoint{url,
                        contentsOf(folder + "/.penstock/token").trimmed(),
                        {},
                        QSslCertificate(contentsOf(folder + "/.penstock/endpoint.pem"))};
    };
}

Locate locateAt(const QString& url, const QString& token, const QString& authoritiesFile) {
    return [=]() -> std::expected<Endpoint, QString> {
        Endpoint endpoint{url.trimmed(), token.trimmed().toUtf8(),
                          QSslCertificate::fromData(contentsOf(authoritiesFile))};
        if (endpoint.url.scheme() != "https" &&
            (endpoint.url.scheme() != "http" || !isLoopback(endpoint.url))) {
            return std::unexpected(QCoreApplication::translate(
                "Endpoint", "The address must start with https://, or with http:// for this host"));
        }
        if (!authoritiesFile.isEmpty() && endpoint.authorities.isEmpty()) {
            return std::unexpected(
                QCoreApplication::translate("Endpoint", "%1 holds no certificate").arg(authoritiesFile));
        }
        return endpoint;
    };
}

} // namespace penstock
