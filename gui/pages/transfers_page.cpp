#include "gui/pages/transfers_page.h"

#include "gui/look/wording.h"
#include "gui/widgets/parts.h"

#include <QAbstractItemView>
#include <QJsonObject>

#include <cmath>
#include <ranges>

namespace penstock {
namespace {

Field::Of<QString> countIn(const QString& key) {
    return
        [key](const QJsonObject& load) { return load.contains(key) ? numberText(load[key].toDouble()) : ""; };
}

QString throughputOf(const QJsonObject& load) {
    const double seconds = secondsTaken(load).value_or(0);
    return seconds > 0 && load["outcome"] == "succeeded"
               ? numberText(std::round(load["read"].toDouble() / seconds))
               : "";
}

Field::Of<QString> ofGoodLoad(const Field::Of<QString>& text) {
    return [text](const QJsonObject& target) { return text(target["good"].toObject()); };
}

} // namespace

QList<Field> TransfersPage::targetFields() {
    return {
        {tr("Table"), 0, entry("target")},
        {tr("Last load"), 15,
         [](const QJsonObject& target) {
             return target.contains("last") ? stateText(target["last"]["outcome"]) : tr("None yet");
         },
         [](const QJsonObject& target) { return statusOf(target["last"]["outcome"]); }},
        {tr("Holds the date"), 15, ofGoodLoad(entry("date"))},
        {tr("Loaded"), 13, ofGoodLoad([](const QJsonObject& load) { return relativeText(load["ended"]); })},
        {tr("By"), 22, ofGoodLoad(entry("pipeline"))},
        numberField(tr("Rows"), 13, ofGoodLoad(countIn("read"))),
        numberField(tr("Rows a second"), 15, ofGoodLoad(throughputOf))};
}

QList<Field> TransfersPage::loadFields() {
    return {{tr("Date"), 0, entry("date"), [](const QJsonObject& load) { return statusOf(load["outcome"]); }},
            numberField(tr("Written"), 9, countIn("written")),
            numberField(tr("Deleted"), 8, countIn("deleted")),
            numberField(tr("Unchanged"), 10, countIn("unchanged")),
            numberField(tr("Rejected"), 8, countIn("rejected")),
            numberField(tr("Took"), 7, takenText),
            numberField(tr("Rows a second"), 13, throughputOf)};
}

TransfersPage::TransfersPage(Session& session)
    : Page(session, {"run", "project"}),
      m_targets(new RecordList(
          "targets", "target",
          tr("Nothing is published yet. Add a served table to penstock.yaml, and a transfer to a pipeline."),
          targetFields())),
      m_loads(new RecordList("loads", "id", tr("It has had no load."), loadFields())),
      m_chart(new Chart(tr("It has had no load."))),
      m_title(paragraph("heading")) {
    m_targets->setSelectionMode(QAbstractItemView::SingleSelection);
    setContents(
        column({label(tr("Transfers"), "headline"),
                splitter("transfers", Qt::Vertical,
                         {{card({m_targets}), 2},
                          {splitter("transfersBelow", Qt::Horizontal,
                                    {{card({m_title, m_loads}), 4},
                                     {card({label(tr("Rows in each load"), "heading"), m_chart}), 3}}),
                           5}})}));
    connect(m_targets, &RecordList::chosenChanged, this, &TransfersPage::readLoads);
    connect(m_loads, &RecordList::recordClicked, this, [this](const QJsonObject& load) {
        Q_EMIT opened({load["pipeline"].toString(), load["run"].toInteger(), load["task"].toString()});
    });
    connect(&session, &Session::happened, this, [this](const QString& /*kind*/, const QJsonObject& details) {
        if (details.contains("transfer")) {
            refreshSoon();
        }
    });
}

void TransfersPage::refresh() {
    session().getAll({"targets"}, {}, "after", m_reading.renew(), [this](const QList<QJsonObject>& targets) {
        m_targets->setRecords(targets);
        if (m_targets->chosen().isEmpty()) {
            m_targets->choose(targets.value(0).value("target"));
        } else {
            readLoads();
        }
    });
}

void TransfersPage::readLoads() {
    const QString target = m_targets->current()["target"].toString();
    if (target.isEmpty()) {
        return;
    }
    m_title->setText(tr("Loads of %1").arg(target));
    session().get(apiPath({"targets", target, "loads"}), m_readingLoads.renew(),
                  [this](const QJsonObject& page) {
                      const auto loads = objectsOf(page["items"]);
                      m_loads->setRecords(loads);
                      ChartData chart{.series = {{tr("Written"), {}},
                                                 {tr("Deleted"), {}, Status::Warning},
                                                 {tr("Unchanged"), {}, Status::Skipped}},
                                      .isStacked = true,
                                      .format = numberText};
                      for (const QJsonObject& load : loads | std::views::reverse) {
                          chart.labels.append(load["date"].toString());
                          for (qsizetype series = 0; const char* key : {"written", "deleted", "unchanged"}) {
                              chart.series[series++].values.append(load[key].toDouble());
                          }
                      }
                      m_chart->setData(std::move(chart));
                  });
}

} // namespace penstock
