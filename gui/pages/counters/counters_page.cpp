#include "gui/pages/counters/counters_page.h"

#include "gui/look/wording.h"

#include <QLocale>

#include <algorithm>

namespace penstock {

QList<Field> CountersPage::tailerFields() {
    const auto figure = [](const QString& key) {
        return [key](const QJsonObject& tailer) { return numberText(tailer[key].toDouble()); };
    };
    const auto status = [](const QJsonObject& tailer) {
        return tailer["retired"].toBool()    ? Status::Paused
               : tailer["troubled"].toBool() ? Status::Warning
                                             : Status::Succeeded;
    };
    return {{tr("Tailer"), 0, entry("name"), status},
            numberField(tr("Lag"), 9,
                        [](const QJsonObject& tailer) {
                            return tailer["retired"].toBool()
                                       ? tr("Retired")
                                       : durationText(tailer["lag_seconds"].toDouble());
                        }),
            numberField(
                tr("Unread"), 11,
                [](const QJsonObject& tailer) {
                    return QLocale(QLocale::English).formattedDataSize(tailer["behind_bytes"].toInteger(), 1);
                }),
            numberField(tr("Events"), 14, figure("events")),
            numberField(tr("Bad lines"), 10, figure("bad_lines")),
            numberField(tr("Last heard"), 11,
                        [](const QJsonObject& tailer) { return relativeText(tailer["heard"]); })};
}

CountersPage::CountersPage(Session& session)
    : Page(session, {"project"}),
      m_choice(new ChoiceBox("counter", tr("Counter"))),
      m_badge(new StatusBadge(18)),
      m_condition(label({}, "faint")),
      m_problems(paragraph("trouble")),
      m_advice(paragraph("faint")),
      m_tailers(new RecordList("tailers", "name", tr("No tailer has reported yet."), tailerFields())),
      m_counts(new CountsView(session, card({label(tr("Tailers"), "heading"), m_tailers}))) {
    m_advice->setAlignment(Qt::AlignCenter);
    m_advice->setText(tr("Nothing is counted yet. Add a counter under “counters” in penstock.yaml,\nor try "
                         "“penstock init --example counters” in a new folder."));
    setContents(column({row({label(tr("Counters"), "headline"), m_choice, nullptr, m_badge, m_condition}),
                        m_problems, row({m_advice, m_counts})}));
    for (QWidget* part : std::initializer_list<QWidget*>{m_choice, m_badge, m_problems, m_advice, m_counts}) {
        part->hide();
    }
    connect(m_choice, &QComboBox::activated, this, &CountersPage::showChosen);
    // Counts change all the time, and so have no events.
    connect(&m_clock, &QTimer::timeout, this, &Page::refreshSoon);
    m_clock.start(2000);
}

void CountersPage::refresh() {
    session().get(apiPath({"counters"}), m_reading.renew(), [this](const QJsonObject& list) {
        m_list = list;
        QStringList names;
        for (const QJsonObject& counter : objectsOf(list["items"])) {
            names.append(counter["name"].toString());
        }
        m_choice->offer(names);
        showChosen();
    });
}

void CountersPage::showChosen() {
    const QJsonObject counter = objectsOf(m_list.value("items")).value(m_choice->currentIndex());
    m_advice->setVisible(counter.isEmpty());
    for (QWidget* part : std::initializer_list<QWidget*>{m_choice, m_badge, m_condition, m_counts}) {
        part->setVisible(!counter.isEmpty());
    }
    showCondition(counter);
    auto tailers = objectsOf(counter["tailers"]);
    const auto problems = objectsOf(counter["problems"]);
    for (QJsonObject& tailer : tailers) {
        tailer["troubled"] =
            !counter["current"].toBool() || std::ranges::any_of(problems, [&](const QJsonObject& problem) {
                return problem["tailer"] == tailer.value("name");
            });
    }
    m_tailers->setRecords(tailers);
    m_counts->showCounter(counter, QDateTime::fromString(m_list.value("time").toString(), Qt::ISODateWithMs));
}

void CountersPage::showCondition(const QJsonObject& counter) {
    const QString state = counter["state"].toString();
    QStringList lines;
    if (!counter["trouble"].toString().isEmpty()) {
        lines.append((state == "standby"       ? tr("The daemon's tailer stands by: %1")
                      : state == "unreachable" ? tr("The store does not answer: %1")
                                               : tr("The daemon's tailer is not working: %1"))
                         .arg(counter["trouble"].toString().left(300)));
    }
    for (const QJsonObject& problem : objectsOf(counter["problems"])) {
        lines.append(problem["summary"].toString().left(300));
    }
    constexpr qsizetype mostLines = 4;
    if (lines.size() > mostLines) {
        lines = lines.first(mostLines - 1)
                << tr("%1 more problems are on the Alerts page.").arg(lines.size() - mostLines + 1);
    }
    m_problems->setText(lines.join('\n'));
    m_problems->setVisible(!lines.isEmpty());
    m_badge->setStatus(state == "starting"   ? Status::Waiting
                       : state != "counting" ? Status::Failed
                       : lines.isEmpty()     ? Status::Succeeded
                                             : Status::Warning);
    m_condition->setText(state == "starting" ? tr("Starting…")
                         : counter["complete_to"].isString()
                             ? tr("Complete to %1").arg(timeText(counter["complete_to"]))
                             : tr("Nothing is complete yet"));
}

} // namespace penstock
