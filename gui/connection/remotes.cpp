#include "gui/connection/remotes.h"

#include <QSettings>
#include <QVariantMap>
#include <qt6keychain/keychain.h>

namespace penstock {
namespace {

constexpr auto service = "Penstock";

QVariantMap remotes() {
    return QSettings().value("remotes").toMap();
}

/// It deletes itself when it has finished.
template <typename Job>
Job* jobFor(const QString& url) {
    auto* job = new Job(service);
    job->setKey(url);
    return job;
}

} // namespace

QStringList savedRemotes() {
    return remotes().keys();
}

QString authoritiesFileOf(const QString& url) {
    return remotes().value(url).toString();
}

void saveRemote(const QString& url, const QString& token, const QString& authoritiesFile, QObject* context,
                const std::function<void(const QString&)>& done) {
    QVariantMap all = remotes();
    all[url] = authoritiesFile;
    QSettings().setValue("remotes", all);
    auto* job = jobFor<QKeychain::WritePasswordJob>(url);
    job->setTextData(token);
    QObject::connect(job, &QKeychain::Job::finished, context,
                     [job, done] { done(job->error() != QKeychain::NoError ? job->errorString() : ""); });
    job->start();
}

void forgetRemote(const QString& url) {
    QVariantMap all = remotes();
    all.remove(url);
    QSettings().setValue("remotes", all);
    jobFor<QKeychain::DeletePasswordJob>(url)->start();
}

void readToken(const QString& url, QObject* context, const std::function<void(const QString&)>& done) {
    auto* job = jobFor<QKeychain::ReadPasswordJob>(url);
    QObject::connect(job, &QKeychain::Job::finished, context, [job, done] { done(job->textData()); });
    job->start();
}

} // namespace penstock
