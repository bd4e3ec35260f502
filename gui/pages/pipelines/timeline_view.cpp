#include "gui/pages/pipelines/timeline_view.h"

#include "gui/connection/session.h"
#include "gui/look/wording.h"

#include <QDateTime>
#include <QJsonArray>
#include <QJsonValue>

#include <set>

namespace penstock {

TimelineView::TimelineView()
    : RecordList("timeline", "task", tr("The timeline shows once the pipeline has a run."), {}) {
    const auto secondsIn = [](const char* key) {
        return [key](const QJsonObject& task) {
            return task["spans"].toArray().isEmpty() ? "" : durationText(task[key].toDouble() / 1000);
        };
    };
    setSelectionMode(SingleSelection);
    setFields(
        {{tr("Task"), 24, entry("task"), [](const QJsonObject& task) { return statusOf(task["state"]); }},
         numberField(tr("Queued"), 8, secondsIn("queued")),
         numberField(tr("Took"), 8, secondsIn("worked")),
         {.title = {}, .bars = [this](const QJsonObject& task) { return barsOf(task); }}});
}

void TimelineView::setRun(const QJsonObject& timeline) {
    const qint64 now = QDateTime::currentMSecsSinceEpoch();
    m_start = millisOf(timeline["created"]).value_or(now);
    m_end = std::max(millisOf(timeline["ended"]).value_or(now), m_start + 1);
    auto tasks = objectsOf(timeline["tasks"]);
    for (QJsonObject& task : tasks) {
        // Each attempt could have begun once the one before it, and all that the task needs, had ended.
        std::set<qint64> ends{m_start};
        for (const auto& need : task.value("needs").toArray()) {
            for (const QJsonObject& attempt : objectsOf(tasks[need.toInt()].value("attempts"))) {
                ends.insert(millisOf(attempt["ended"]).value_or(m_start));
            }
        }
        QJsonArray spans;
        qint64 queued = 0;
        qint64 worked = 0;
        for (const QJsonObject& attempt : objectsOf(task.value("attempts"))) {
            const qint64 started = std::max(millisOf(attempt["started"]).value_or(now), m_start);
            const qint64 ended = millisOf(attempt["ended"]).value_or(now);
            const qint64 ready = *std::prev(ends.upper_bound(started));
            spans.append(QJsonArray{ready, started, "waiting"});
            spans.append(QJsonArray{started, ended, attempt["outcome"].toString("running")});
            queued += started - ready;
            worked += ended - started;
            ends.insert(ended);
        }
        const auto hasEnded = [&](const auto& need) {
            return statusOf(tasks[need.toInt()].value("state")) > Status::Retrying;
        };
        const bool isIdle = spans.isEmpty() || spans.last()[2] != "running";
        if (isIdle && statusOf(task.value("state")) <= Status::Retrying &&
            std::ranges::all_of(task.value("needs").toArray(), hasEnded)) {
            spans.append(QJsonArray{*ends.rbegin(), m_end, "waiting"});
            queued += m_end - *ends.rbegin();
        }
        task["spans"] = spans;
        task["queued"] = queued;
        task["worked"] = worked;
    }
    setRecords(tasks);

    constexpr int tickCount = 5;
    QStringList ticks{timeText(timeline["created"])};
    for (int tick = 1; tick < tickCount; ++tick) {
        ticks.append("+" + durationText(static_cast<double>(m_end - m_start) * tick / tickCount / 1000));
    }
    setAxis(tasks.isEmpty() ? QStringList() : ticks);
}

QList<Bar> TimelineView::barsOf(const QJsonObject& task) const {
    const auto shareAt = [&](const QJsonValue& time) {
        return std::min(
            static_cast<double>(time.toInteger() - m_start) / static_cast<double>(m_end - m_start), 1.0);
    };
    QList<Bar> bars;
    for (const QJsonValue span : task["spans"].toArray()) {
        bars.append({shareAt(span[0]), shareAt(span[1]), statusOf(span[2])});
    }
    return bars;
}

} // namespace penstock
