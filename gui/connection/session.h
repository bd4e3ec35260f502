#pragma once

#include "gui/connection/endpoint.h"

#include <QJsonObject>
#include <QJsonValue>
#include <QNetworkAccessManager>
#include <QNetworkReply>
#include <QObject>
#include <QVariant>

#include <expected>
#include <functional>
#include <memory>
#include <optional>

namespace penstock {

/// A path below /api/v1, with each part escaped.
QString apiPath(const QStringList& parts, const QVariantMap& query = {});

QList<QJsonObject> objectsOf(const QJsonValue& array);

/// Stands for the newest of a series of requests, so that the answers to older ones are dropped.
class Latest {
public:
    QObject* renew() { return (m_context = std::make_unique<QObject>()).get(); }

private:
    std::unique_ptr<QObject> m_context;
};

/// The control API of one daemon. It follows the event stream, and connects again by itself. No call waits:
/// an answer comes later, unless its `context` is gone by then.
class Session : public QObject {
    Q_OBJECT

public:
    using Answer = std::expected<QByteArray, QString>;

    explicit Session(Locate locate, QObject* parent = nullptr);

    bool isOnline() const { return m_isOnline; }
    /// Why it is not online.
    const QString& trouble() const { return m_trouble; }
    /// As of the moment that it came online.
    const QJsonObject& status() const { return m_status; }
    bool mayAct() const { return m_isOnline && m_status["role"] != "viewer"; }
    bool isBusy() const { return m_pending > 0; }

    /// A POST if there is a body.
    void call(const QString& path, const std::optional<QJsonObject>& body, QObject* context,
              std::function<void(const Answer&)> done, const QByteArray& method = {});
    /// A failure is signalled instead.
    void get(const QString& path, QObject* context, std::function<void(const QJsonObject&)> done);
    /// Up to `most` items of a list. `key` is `after` or `before`.
    void getAll(const QStringList& parts, QVariantMap query, const QString& key, QObject* context,
                std::function<void(const QList<QJsonObject>&)> done, qsizetype most = 10'000,
                QList<QJsonObject> found = {});

Q_SIGNALS:
    void onlineChanged();
    /// Events may have been missed, so read everything afresh.
    void wasReset();
    void happened(const QString& kind, const QJsonObject& details);
    void failed(const QString& message);

private:
    QNetworkReply* send(const QByteArray& method, const QString& path, const QByteArray& body);
    void follow();
    void takeFrames(QByteArray& unread);
    void setTrouble(const QString& trouble);

    Locate m_locate;
    Endpoint m_endpoint;
    QNetworkAccessManager m_network;
    QJsonObject m_status;
    QString m_trouble;
    bool m_isOnline = false;
    int m_pending = 0;
    Latest m_greeting;
};

} // namespace penstock
