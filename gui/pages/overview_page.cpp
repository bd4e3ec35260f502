#include "gui/pages/overview_page.h"

#include "gui/look/wording.h"
#include "gui/pages/alert_fields.h"

#include <QAbstractItemView>
#include <QAction>
#include <QDateTime>
#include <QGridLayout>
#include <QLocale>
#include <QObject>
#include <QSizePolicy>
#include <QWidget>

#include <algorithm>
#include <map>
#include <ranges>

namespace penstock {
namespace {

Field::Of<QString> timeIn(const QString& key) {
    return [key](const QJsonObject& record) { return relativeText(record[key]); };
}

QList<Bar> meter(double used, double size) {
    return used > 0 ? QList<Bar>{{0, 1, Status::None}, {0, std::min(used / size, 1.0), Status::Running}}
                    : QList<Bar>{{0, 1, Status::None}};
}

QList<Bar> progressOf(const QJsonObject& run) {
    double all = 0;
    for (const auto& count : run["tally"].toObject()) {
        all += count.toDouble();
    }
    return meter(run["tally"]["succeeded"].toDouble() + run["tally"]["skipped"].toDouble(), all);
}

bool isLate(const QJsonObject& run) {
    const auto deadline = millisOf(run["deadline"]);
    return deadline &&
           millisOf(run["expected_end"]).value_or(QDateTime::currentMSecsSinceEpoch()) > *deadline;
}

} // namespace

QList<Field> OverviewPage::runningFields() {
    return {{tr("Pipeline"), 0, entry("pipeline"),
             [](const QJsonObject& run) { return isLate(run) ? Status::Warning : statusOf(run["state"]); }},
            {tr("Date"), 11, entry("date")},
            {.title = tr("Progress"), .width = 12, .text = entry("waiting_for"), .bars = progressOf},
            {tr("Expected end"), 14, [](const QJsonObject& run) { return timeText(run["expected_end"]); }},
            {tr("Deadline"), 20, [](const QJsonObject& run) {
                 return (isLate(run) ? tr("%1, late") : "%1").arg(timeText(run["deadline"]));
             }}};
}

QList<Field> OverviewPage::healthFields() {
    const auto status = [](const QJsonObject& probe) {
        return probe["last"].isNull()         ? Status::Waiting
               : probe["last"]["ok"].toBool() ? Status::Succeeded
                                              : Status::Failed;
    };
    const auto finding = [](const QJsonObject& probe) {
        const QJsonObject figures = probe["last"]["figures"].toObject();
        return probe["last"]["problem"].toString(
            figures.contains("free_bytes") ? tr("%1 free").arg(QLocale().formattedDataSize(
                                                 static_cast<qint64>(figures["free_bytes"].toDouble()), 1))
            : figures.contains("latency_seconds")
                ? tr("Answers in %1").arg(durationText(figures["latency_seconds"].toDouble()))
            : figures.contains("matches") ? tr("Matching lines: %1").arg(figures["matches"].toInt())
                                          : "");
    };
    return {{{}, 16, entry("probe"), status}, {{}, 0, finding}};
}

OverviewPage::OverviewPage(Session& session, const PipelineDirectory& directory)
    : Page(session, {"run", "task", "alert", "probe", "project", "audit"}),
      m_directory(directory),
      m_badge(new StatusBadge(40)),
      m_headline(label({}, "headline")),
      m_summary(paragraph("faint")),
      m_attention(
          new RecordList("attention", "id", tr("Nothing needs attention."),
                         {{tr("What is wrong"), 0, entry("summary"), statusOfAlert},
                          {tr("Stale tables"), 18,
                           [](const QJsonObject& alert) { return alert["facts"]["stale"].toString(); }},
                          {tr("State"), 13, standingOfAlert},
                          numberField(tr("Since"), 10, timeIn("revised"))})),
      m_running(new RecordList("running", "run", tr("Nothing is running."), runningFields())),
      m_latest(new RecordList(
          "latest", "run", tr("Nothing has run yet. Trigger a pipeline, or give it a schedule."),
          {{tr("Pipeline"), 0, entry("pipeline"),
            [](const QJsonObject& run) { return statusOf(run["state"]); }},
           {tr("Date"), 11, entry("date")},
           {tr("State"), 12, [](const QJsonObject& run) { return stateText(run["state"]); }},
           numberField(tr("Took"), 9, takenText),
           numberField(tr("Ended"), 12, timeIn("ended"))})),
      m_next(new RecordList(
          "next", "pipeline", tr("No pipeline has a schedule."),
          {{{}, 0, entry("pipeline")},
           {{}, 16, [](const QJsonObject& pipeline) { return timeText(pipeline["next_slot"]); }},
           numberField({}, 11, timeIn("next_slot"))})),
      m_capacity(new RecordList("capacity", "name", {},
                                {{{}, 14, entry("name")},
                                 {.title = {},
                                  .bars =
                                      [](const QJsonObject& pool) {
                                          return meter(pool["used"].toDouble(), pool["size"].toDouble());
                                      }},
                                 numberField({}, 9,
                                             [](const QJsonObject& pool) {
                                                 return idText(pool["used"]) + " / " + idText(pool["size"]);
                                             })})),
      m_health(new RecordList("health", "probe", tr("Nothing is probed."), healthFields())) {
    QAction* retry = addOperation(
        tr("Retry failed runs…"), [this] { return !retryable().isEmpty(); },
        [this] { operations().retry(retryable()); });
    auto* grid = new QGridLayout(new QWidget);
    grid->setContentsMargins({});
    grid->setSpacing(10);
    grid->addWidget(
        card({row({label(tr("Needs attention"), "heading"), nullptr, button(retry)}), m_attention}), 0, 0, 1,
        2);
    grid->addWidget(card({label(tr("Running"), "heading"), m_running}), 1, 0);
    grid->addWidget(card({label(tr("Next slots"), "heading"), m_next}), 1, 1);
    grid->addWidget(card({label(tr("Latest runs"), "heading"), m_latest}), 2, 0, 2, 1);
    grid->addWidget(card({label(tr("Slots and pools"), "heading"), m_capacity}), 2, 1);
    grid->addWidget(card({label(tr("Connections and probes"), "heading"), m_health}), 3, 1);
    for (int line = 0; const int share : {9, 8, 6, 7}) {
        grid->setRowStretch(line++, share);
    }
    grid->setColumnStretch(0, 8);
    grid->setColumnStretch(1, 5);
    QWidget* words = column({m_headline, m_summary});
    words->layout()->setSpacing(0);
    words->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    setContents(column({row({m_badge, words}), grid->parentWidget()}));

    connect(m_attention, &RecordList::recordClicked, this, [this](const QJsonObject& alert) {
        if (const RunPlace place = placeOfAlert(alert); !place.pipeline.isEmpty()) {
            Q_EMIT opened(place);
        } else {
            Q_EMIT alertOpened(alert["id"].toInteger());
        }
    });
    for (RecordList* list : {m_running, m_latest, m_next}) {
        connect(list, &RecordList::recordClicked, this, [this](const QJsonObject& record) {
            Q_EMIT opened({record["pipeline"].toString(), record["run"].toInteger()});
        });
    }
    for (RecordList* list : findChildren<RecordList*>()) {
        list->setSelectionMode(QAbstractItemView::SingleSelection);
        list->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    }
    connect(&directory, &PipelineDirectory::changed, this, &Page::refreshSoon);
    // Forecasts and probes' figures change without any event.
    connect(&m_clock, &QTimer::timeout, this, &Page::refreshSoon);
    m_clock.start(5000);
}

void OverviewPage::refresh() {
    QObject* context = m_reading.renew();
    session().get(apiPath({"status"}), context, [this](const QJsonObject& status) { showStatus(status); });
    session().getAll(
        {"alerts"}, {}, "before", context,
        [this](QList<QJsonObject> alerts) {
            alerts.removeIf([](const QJsonObject& alert) { return alert.contains("cause"); });
            std::ranges::stable_sort(alerts, {}, [](const QJsonObject& alert) {
                return std::pair(alert.contains("acknowledged"), statusOfAlert(alert) != Status::Failed);
            });
            m_attention->setRecords(alerts);
            showHeadline();
            updateActions();
        },
        1000);
    session().get(apiPath({"runs"}, {{"state", "running"}, {"forecast", true}}), context,
                  [this, context](const QJsonObject& running) {
                      session().get(
                          apiPath({"runs"}, {{"state", "waiting"}, {"forecast", true}, {"limit", 20}}),
                          context, [this, running](const QJsonObject& waiting) {
                              auto runs = objectsOf(running["items"]) + objectsOf(waiting["items"]);
                              std::ranges::stable_partition(runs, isLate);
                              m_running->setRecords(runs);
                          });
                  });
    session().get(apiPath({"runs"}, {{"limit", 50}}), context, [this](const QJsonObject& page) {
        auto runs = objectsOf(page["items"]);
        runs.removeIf([](const QJsonObject& run) { return !run.contains("ended"); });
        m_latest->setRecords(runs);
    });
    session().get(apiPath({"probes"}), context,
                  [this](const QJsonObject& page) { m_health->setRecords(objectsOf(page["items"])); });
    showPipelines();
}

void OverviewPage::showStatus(const QJsonObject& status) {
    m_status = status;
    QList<QJsonObject> pools{status["slots"].toObject()};
    pools.first()["name"] = tr("All slots");
    for (const QString& name : status["pools"].toObject().keys()) {
        pools.emplace_back(status["pools"][name].toObject())["name"] = name;
    }
    m_capacity->setRecords(pools);
    showHeadline();
}

void OverviewPage::showHeadline() {
    const auto& alerts = m_attention->records();
    const bool hasFault = m_status.value("fault").isString();
    m_badge->setStatus(hasFault || std::ranges::contains(alerts, Status::Failed, statusOfAlert)
                           ? Status::Failed
                       : alerts.isEmpty() ? Status::Succeeded
                                          : Status::Warning);
    const qint64 count = std::max<qint64>(alerts.size(), m_status.value("alerts").toInteger());
    m_headline->setText(hasFault           ? tr("No task can start")
                        : alerts.isEmpty() ? tr("All is well")
                        : count == 1       ? tr("1 thing needs attention")
                                           : tr("%1 things need attention").arg(count));

    std::map<Status, int> counts;
    for (const QJsonObject& pipeline : m_directory.pipelines()) {
        ++counts[statusOf(pipeline["last_run"]["state"])];
    }
    QStringList parts;
    for (const auto& [status, number] : counts) {
        parts.append((status == Status::None ? tr("Never run") : stateText(status)) + " " +
                     QString::number(number));
    }
    m_summary->setText(m_status.value("fault").toString(
        parts.isEmpty() ? tr("There are no pipelines yet.")
                        : tr("Pipelines by their newest run: %1").arg(parts.join("  ·  "))));
}

void OverviewPage::showPipelines() {
    std::multimap<qint64, QJsonObject> bySlot;
    for (const QJsonObject& pipeline : m_directory.pipelines()) {
        if (const auto slot = millisOf(pipeline["next_slot"])) {
            bySlot.emplace(*slot, pipeline);
        }
    }
    m_next->setRecords(bySlot | std::views::values | std::views::take(50) |
                       std::ranges::to<QList<QJsonObject>>());
}

QList<RunPlace> OverviewPage::retryable() const {
    QList<RunPlace> places;
    for (const QJsonObject& alert : m_attention->records()) {
        if (alert["facts"]["retry"].isString()) {
            places.emplace_back(placeOfAlert(alert)).task.clear();
        }
    }
    return places;
}

} // namespace penstock
