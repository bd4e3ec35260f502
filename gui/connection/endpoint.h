#pragma once

#include <QSslCertificate>
#include <QString>
#include <QUrl>

#include <expected>
#include <functional>

namespace penstock {

/// Where a daemon listens, and how to be believed by it.
struct Endpoint {
    QUrl url;
    QByteArray token;
    QList<QSslCertificate> authorities{}; ///< In place of the system's.
    QSslCertificate pinned{};             ///< Trusted whatever names it has.
};

/// Asked before each attempt to connect. The error is for people.
using Locate = std::function<std::expected<Endpoint, QString>()>;

/// The daemon of a project on this host, wherever it listens by then.
Locate locateInFolder(const QString& folder);
/// Refuses plain HTTP beyond loopback, where the token would travel in the clear.
Locate locateAt(const QString& url, const QString& token, const QString& authoritiesFile = {});

bool isLoopback(const QUrl& url);
/// Whether a daemon owns the project, or is about to.
bool hasDaemon(const QString& folder);

} // namespace penstock
