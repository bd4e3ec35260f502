#include "gui/pages/quality_page.h"

#include "gui/look/wording.h"
#include "gui/widgets/parts.h"

#include <QDate>
#include <QJsonDocument>
#include <QJsonValue>
#include <QObject>

#include <algorithm>
#include <functional>

namespace penstock {
namespace {

std::function<QString(double)> formatFor(const QString& metric) {
    const QString kind = metric.section('(', 0, 0);
    if (kind == "freshness") {
        return durationText;
    }
    if (QStringList{"null_rate", "unique", "range", "values", "pattern", "reference", "sql", "reconcile"}
            .contains(kind)) {
        return [](double share) { return numberText(100 * share) + "%"; };
    }
    return numberText;
}

QList<QJsonObject> rulesIn(const QJsonObject& day) {
    auto readings = objectsOf(day["readings"]);
    readings.removeIf([](const QJsonObject& reading) { return !reading.contains("name"); });
    return readings;
}

} // namespace

QualityPage::QualityPage(Session& session)
    : Page(session, {"audit"}),
      m_map(new StatusGrid(
          "checks",
          tr("No check has run yet. Add a check to a pipeline; “penstock profile TABLE” suggests rules."))),
      m_rules(new RulesView),
      m_chart(new Chart(tr("Choose a rule to see its history."))),
      m_title(paragraph("heading")),
      m_chartTitle(paragraph("heading")),
      m_finding(paragraph()) {
    const auto marking = [this](const QString& text, const QString& mark) {
        const auto isPossible = [this, mark] {
            return std::ranges::any_of(
                chosenDays(), [&](const QJsonObject& day) { return day["mark"].toString("none") != mark; });
        };
        return button(
            addOperation(text, isPossible, [this, mark] { operations().markDays(chosenDays(), mark); }));
    };
    m_open = addAction(tr("Go to the run"), this, [this] {
        Q_EMIT opened(
            {m_shown["pipeline"].toString(), m_shown["run"].toInteger(), m_shown["task"].toString()});
    });
    m_open->setEnabled(false);
    setContents(column(
        {row({label(tr("Quality"), "headline"), nullptr, button(m_open),
              marking(tr("Mark as an incident…"), "incident"), marking(tr("Accept the level…"), "level"),
              marking(tr("Unmark…"), "none")}),
         splitter("quality", Qt::Vertical,
                  {{card({m_map}), 2},
                   {splitter("qualityBelow", Qt::Horizontal,
                             {{card({m_title, m_rules}), 1}, {card({m_chartTitle, m_finding, m_chart}), 1}}),
                    5}})}));
    connect(m_map, &StatusGrid::chosenChanged, this, &QualityPage::readChosen);
    connect(m_rules, &RulesView::chosenChanged, this, &QualityPage::showHistory);
    connect(&session, &Session::happened, this, [this](const QString& /*kind*/, const QJsonObject& details) {
        if (details.contains("rules")) {
            refreshSoon();
        }
    });
}

void QualityPage::refresh() {
    session().getAll({"checks"}, {{"days", 60}}, "after", m_reading.renew(),
                     [this](const QList<QJsonObject>& checks) { showChecks(checks); });
}

void QualityPage::showChecks(const QList<QJsonObject>& checks) {
    constexpr qsizetype mostDates = 400;
    m_days.clear();
    QMap<QString, StatusGridModel::Line> columns;
    // Tables whose newest date is in trouble come first.
    QMap<std::pair<bool, QString>, QJsonObject> sorted;
    for (const QJsonObject& check : checks) {
        const QJsonValue verdict = check["days"][0]["verdict"];
        sorted[{verdict == "pass" || verdict == "learning",
                QString("%1  ·  %2/%3")
                    .arg(check["table"].toString(), check["pipeline"].toString(),
                         check["task"].toString())}] = check;
    }
    QStringList rows;
    for (const auto& [key, check] : sorted.asKeyValueRange()) {
        for (QJsonObject& day : objectsOf(check["days"])) {
            const QString date = day["date"].toString();
            auto& line = columns[date];
            line.key = line.title = date;
            line.date = QDate::fromString(date, Qt::ISODate);
            if (day.contains("mark")) {
                line.markedRows.insert(static_cast<int>(rows.size()));
            }
            line.cells.resize(sorted.size(), Status::None);
            line.cells[rows.size()] = statusOf(day["verdict"]);
            for (const char* name : {"pipeline", "task", "table"}) {
                day[name] = check.value(name);
            }
            m_days[{key.second, date}] = day;
        }
        rows.append(key.second);
    }
    m_map->setContents(rows, columns.values().last(std::min(columns.size(), mostDates)));
    if (m_map->chosen().isEmpty() && !rows.isEmpty()) {
        m_map->choose({rows.first(), std::as_const(sorted).first()["days"][0]["date"].toString()});
    } else {
        readChosen();
    }
}

QList<QJsonObject> QualityPage::chosenDays() const {
    QList<QJsonObject> days;
    for (const StatusGrid::Cell& cell : m_map->chosen()) {
        if (m_days.contains(cell)) {
            days.append(m_days[cell]);
        }
    }
    return days;
}

void QualityPage::readChosen() {
    const QJsonObject day = chosenDays().value(0);
    const bool isSame = std::exchange(m_shown, day) == day;
    updateActions();
    m_open->setEnabled(!day.isEmpty());
    const QString mark = day["mark"] == "incident" ? tr("an incident: %1") : tr("the new level: %1");
    m_title->setText(day.isEmpty()
                         ? tr("Choose a date that was checked.")
                         : tr("%1 on %2").arg(day["table"].toString(), day["date"].toString()) +
                               (day.contains("mark") ? " — " + mark.arg(day["reason"].toString()) : ""));
    QObject* context = m_readingDay.renew();
    if (day.isEmpty()) {
        m_rules->setRules({}, false);
        return;
    }
    const QString task = day["task"].toString();
    session().get(
        apiPath({"pipelines", day["pipeline"].toString(), "checks", task}, {{"limit", 90}}), context,
        [=, this](const QJsonObject& page) {
            m_history = objectsOf(page["items"]);
            std::ranges::reverse(m_history);
            // Samples are kept with the run, which the history outlasts.
            session().call(
                apiPath({"runs", idText(day["run"]), "tasks", task}), std::nullopt, context,
                [=, this](const Session::Answer& answer) {
                    const auto rules = objectsOf(QJsonDocument::fromJson(answer.value_or(""))["rules"]);
                    const auto stored = std::ranges::find(m_history, day["date"],
                                                          [](const QJsonObject& one) { return one["date"]; });
                    m_rules->setRules(rules.isEmpty() && stored != m_history.end() ? rulesIn(*stored) : rules,
                                      isSame);
                    showHistory();
                });
        });
}

void QualityPage::showHistory() {
    const QJsonObject rule = m_rules->current();
    const QString name = rule["name"].toString();
    ChartData chart{.series = {{tr("Measured"), {}}},
                    .bandName = tr("Limit"),
                    .format = formatFor(rule["metric"].toString())};
    for (const QJsonObject& day : rule.isEmpty() ? QList<QJsonObject>() : m_history) {
        const auto readings = rulesIn(day);
        const auto found = std::ranges::find(readings, name, entry("name"));
        const QJsonObject reading = found != readings.end() ? *found : QJsonObject();
        chart.labels.append(day["date"].toString());
        chart.series[0].values.append(reading["value"].toDouble(NAN));
        chart.marks.append(statusOf(reading["verdict"]));
        chart.low.append(reading["band"]["low"].toDouble(NAN));
        chart.high.append(reading["band"]["high"].toDouble(NAN));
        if (reading["band"]["expected"].isDouble()) {
            chart.bandName = tr("Expected");
        }
    }
    m_chartTitle->setText(name);
    m_finding->setText(rule["message"].toString().left(400));
    m_chart->setData(std::move(chart));
}

} // namespace penstock
