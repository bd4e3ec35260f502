#include "gui/connection/pipeline_directory.h"

#include <QJsonDocument>
#include <QVariantMap>

#include <memory>

namespace penstock {
namespace {

using namespace std::chrono_literals;

QVariantMap withRecentRuns() {
    return {{"recent", 10}, {"tasks", "false"}};
}

} // namespace

PipelineDirectory::PipelineDirectory(Session& session) : m_session(session) {
    m_timer.setSingleShot(true);
    connect(&m_timer, &QTimer::timeout, this, &PipelineDirectory::readStale);
    connect(&session, &Session::wasReset, this, &PipelineDirectory::readAll);
    connect(&session, &Session::happened, this, [this](const QString& kind, const QJsonObject& details) {
        if (kind == "project") {
            readAll();
        } else if (kind != "task" && m_pipelines.contains(details["pipeline"].toString())) {
            m_stale.insert(details["pipeline"].toString());
            if (!m_timer.isActive()) {
                m_timer.start(10ms);
            }
        }
    });
}

void PipelineDirectory::readAll() {
    m_session.getAll(
        {"pipelines"}, withRecentRuns(), "after", m_reading.renew(),
        [this](const QList<QJsonObject>& all) {
            m_pipelines.clear();
            for (const QJsonObject& pipeline : all) {
                m_pipelines.insert(pipeline["pipeline"].toString(), pipeline);
            }
            Q_EMIT changed();
        },
        100'000);
}

void PipelineDirectory::readStale() {
    constexpr qsizetype mostAtOnce = 50;
    const auto names = m_stale.values().mid(0, mostAtOnce);
    const auto left = std::make_shared<qsizetype>(names.size());
    for (const QString& name : names) {
        m_stale.remove(name);
        m_session.call(apiPath({"pipelines", name}, withRecentRuns()), std::nullopt, this,
                       [=, this](const Session::Answer& answer) {
                           if (answer && m_pipelines.contains(name)) {
                               m_pipelines[name] = QJsonDocument::fromJson(*answer).object();
                           }
                           if (--*left == 0) {
                               Q_EMIT changed();
                           }
                       });
    }
    // Until then, more events only add to the set.
    if (!names.isEmpty()) {
        m_timer.start(200ms);
    }
}

} // namespace penstock
