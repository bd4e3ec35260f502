#pragma once

#include <QObject>
#include <QString>

#include <functional>

namespace penstock {

// Daemons on other hosts that were used before. Addresses are in the settings, and tokens only in the
// keychain.

QStringList savedRemotes();
/// The certificates to trust for one, if not the system's.
QString authoritiesFileOf(const QString& url);
/// `done` gets the keychain's error, if it could not keep the token.
void saveRemote(const QString& url, const QString& token, const QString& authoritiesFile, QObject* context,
                const std::function<void(const QString&)>& done);
void forgetRemote(const QString& url);
/// `done` gets nothing if the keychain has none.
void readToken(const QString& url, QObject* context, const std::function<void(const QString&)>& done);

} // namespace penstock
