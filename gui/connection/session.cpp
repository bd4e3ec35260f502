#include "gui/connection/session.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QNetworkProxy>
#include <QNetworkRequest>
#include <QSslConfiguration>
#include <QTimer>
#include <QUrl>

namespace penstock {
namespace {

using namespace std::chrono_literals;

QString errorOf(QNetworkReply& reply, const QByteArray& body) {
    return QJsonDocument::fromJson(body)["error"].toString(reply.errorString());
}

} // namespace

QString apiPath(const QStringList& parts, const QVariantMap& query) {
    QByteArray path = "/api/v1";
    for (const QString& part : parts) {
        path += '/' + QUrl::toPercentEncoding(part);
    }
    char separator = '?';
    for (const auto& [name, value] : query.asKeyValueRange()) {
        path +=
            std::exchange(separator, '&') + name.toUtf8() + '=' + QUrl::toPercentEncoding(value.toString());
    }
    return path;
}

QList<QJsonObject> objectsOf(const QJsonValue& array) {
    QList<QJsonObject> objects;
    for (const auto& item : array.toArray()) {
        objects.append(item.toObject());
    }
    return objects;
}

Session::Session(Locate locate, QObject* parent) : QObject(parent), m_locate(std::move(locate)) {
    m_network.setRedirectPolicy(QNetworkRequest::ManualRedirectPolicy);
    // A quiet event stream still gives a sign of life well within this.
    m_network.setTransferTimeout(45'000);
    m_network.setAutoDeleteReplies(true);
    connect(&m_network, &QNetworkAccessManager::sslErrors, this, [this](QNetworkReply* reply) {
        if (!m_endpoint.pinned.isNull() && reply->sslConfiguration().peerCertificate() == m_endpoint.pinned) {
            reply->ignoreSslErrors();
        }
    });
    QTimer::singleShot(0, this, &Session::follow);
}

QNetworkReply* Session::send(const QByteArray& method, const QString& path, const QByteArray& body) {
    QNetworkRequest request(m_endpoint.url.toString(QUrl::StripTrailingSlash) + path);
    request.setRawHeader("Authorization", "Bearer " + m_endpoint.token);
    request.setRawHeader("X-Penstock-User", qgetenv("USER"));
    request.setHeader(QNetworkRequest::ContentTypeHeader, "application/json");
    if (!m_endpoint.authorities.isEmpty()) {
        QSslConfiguration tls = request.sslConfiguration();
        tls.setCaCertificates(m_endpoint.authorities);
        request.setSslConfiguration(tls);
    }
    return method == "GET" ? m_network.get(request) : m_network.sendCustomRequest(request, method, body);
}

void Session::follow() {
    auto endpoint = m_locate();
    if (!endpoint) {
        setTrouble(endpoint.error());
        QTimer::singleShot(100ms, this, &Session::follow);
        return;
    }
    m_endpoint = std::move(*endpoint);
    m_network.setProxy(isLoopback(m_endpoint.url) ? QNetworkProxy::NoProxy : QNetworkProxy::DefaultProxy);

    QNetworkReply* stream = send("GET", apiPath({"events"}), {});
    connect(stream, &QNetworkReply::readyRead, this,
            [this, stream, unread = QByteArray(), isFirst = true]() mutable {
                if (stream->attribute(QNetworkRequest::HttpStatusCodeAttribute) != 200) {
                    return;
                }
                if (std::exchange(isFirst, false)) {
                    QNetworkReply* status = send("GET", apiPath({"status"}), {});
                    connect(status, &QNetworkReply::finished, m_greeting.renew(), [this, status, stream] {
                        if (status->error() != QNetworkReply::NoError) {
                            stream->abort();
                            return;
                        }
                        m_status = QJsonDocument::fromJson(status->readAll()).object();
                        setTrouble({});
                        Q_EMIT wasReset();
                    });
                }
                takeFrames(unread += stream->readAll());
            });
    connect(stream, &QNetworkReply::finished, this, [this, stream] {
        m_greeting.renew();
        setTrouble(m_isOnline ? tr("The daemon has gone away")
                              : errorOf(*stream, stream->isOpen() ? stream->readAll() : QByteArray()));
        QTimer::singleShot(500ms, this, &Session::follow);
    });
}

void Session::takeFrames(QByteArray& unread) {
    const qsizetype end = unread.lastIndexOf("\n\n");
    QString kind;
    for (const QByteArray& line : unread.first(std::max<qsizetype>(end, 0)).split('\n')) {
        if (line.startsWith("event: ")) {
            kind = line.sliced(7);
        } else if (line.startsWith("data: ") && kind == "reset") {
            Q_EMIT wasReset();
        } else if (line.startsWith("data: ")) {
            Q_EMIT happened(kind, QJsonDocument::fromJson(line.sliced(6)).object());
        }
    }
    unread.remove(0, end + 1);
}

void Session::setTrouble(const QString& trouble) {
    if (std::exchange(m_trouble, trouble) != trouble || m_isOnline != trouble.isEmpty()) {
        m_isOnline = trouble.isEmpty();
        Q_EMIT onlineChanged();
    }
}

void Session::call(const QString& path, const std::optional<QJsonObject>& body, QObject* context,
                   std::function<void(const Answer&)> done, const QByteArray& method) {
    if (!m_isOnline) {
        QTimer::singleShot(0, context,
                           [done = std::move(done), trouble = m_trouble] { done(std::unexpected(trouble)); });
        return;
    }
    QNetworkReply* reply = send(!method.isEmpty() ? method : QByteArray(body ? "POST" : "GET"), path,
                                body ? QJsonDocument(*body).toJson(QJsonDocument::Compact) : QByteArray());
    ++m_pending;
    connect(reply, &QNetworkReply::finished, context, [reply, done = std::move(done)] {
        const QByteArray bytes = reply->isOpen() ? reply->readAll() : QByteArray();
        done(reply->error() == QNetworkReply::NoError ? Answer(bytes)
                                                      : std::unexpected(errorOf(*reply, bytes)));
    });
    connect(reply, &QNetworkReply::finished, this, [this] { --m_pending; });
}

void Session::get(const QString& path, QObject* context, std::function<void(const QJsonObject&)> done) {
    call(path, std::nullopt, context, [this, done = std::move(done)](const Answer& answer) {
        if (answer) {
            done(QJsonDocument::fromJson(*answer).object());
        } else if (m_isOnline) {
            Q_EMIT failed(answer.error());
        }
    });
}

void Session::getAll(const QStringList& parts, QVariantMap query, const QString& key, QObject* context,
                     std::function<void(const QList<QJsonObject>&)> done, qsizetype most,
                     QList<QJsonObject> found) {
    // Small pages, so that the daemon's other work goes on between them.
    query["limit"] = std::min<qsizetype>(most - found.size(), 250);
    const QString path = apiPath(parts, query);
    get(path, context,
        [=, this, query = std::move(query), done = std::move(done),
         found = std::move(found)](const QJsonObject& page) mutable {
            found += objectsOf(page["items"]);
            query[key] = page["next"].toVariant();
            if (page["next"].isNull() || found.size() >= most) {
                done(found);
            } else {
                getAll(parts, query, key, context, done, most, found);
            }
        });
}

} // namespace penstock
