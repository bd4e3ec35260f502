#include "gui/widgets/rules_view.h"

#include "gui/connection/session.h"
#include "gui/look/wording.h"
#include "gui/widgets/parts.h"

#include <QAbstractItemView>
#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QVBoxLayout>

#include <algorithm>

namespace penstock {

RulesView::RulesView()
    : m_rules(new RecordList("rules", "name", tr("No rule has been judged here."),
                             {stateField(tr("Verdict"), "verdict"),
                              {tr("Rule"), 20, entry("name")},
                              {tr("Found"), 0, entry("message")}})),
      m_sample(new RecordList("sample", {}, tr("No sample is kept."), {})),
      m_caption(label({}, "heading")) {
    m_rules->setSelectionMode(QAbstractItemView::SingleSelection);
    auto* copy = new QAction(tr("Copy the SQL that finds them"), this);
    connect(copy, &QAction::triggered, this,
            [this] { QApplication::clipboard()->setText(current()["sql"].toString()); });
    m_evidence = column({row({m_caption, nullptr, button(copy)}), m_sample});
    m_evidence->hide();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_rules, 2);
    layout->addWidget(m_evidence, 3);
    connect(m_rules, &RecordList::chosenChanged, this, &RulesView::showEvidence);
    connect(m_rules, &RecordList::chosenChanged, this, &RulesView::chosenChanged);
}

void RulesView::setRules(const QList<QJsonObject>& rules, bool isSameCheck) {
    m_rules->setRecords(rules);
    const auto broken = std::ranges::find_if(rules, [](const QJsonObject& rule) {
        return rule["verdict"] != "pass" && rule["verdict"] != "learning";
    });
    if (!isSameCheck || current().isEmpty()) {
        m_rules->choose((broken != rules.end() ? *broken
                         : current().isEmpty() ? rules.value(0)
                                               : current())
                            .value("name"));
    }
    showEvidence();
}

void RulesView::showEvidence() {
    const QJsonObject rule = current();
    const auto rows = objectsOf(rule["sample"]);
    QStringList names = rows.value(0).keys();
    std::ranges::stable_partition(names, [&](const QString& name) {
        return rule["column"].toString().split(", ").contains(name, Qt::CaseInsensitive);
    });
    QList<Field> fields;
    for (const QString& name : names) {
        const auto text = [name](const QJsonObject& record) { return record[name].toString("NULL"); };
        qsizetype width = name.size();
        for (const QJsonObject& record : rows) {
            width = std::max(width, text(record).size());
        }
        fields.append({name, static_cast<int>(std::min<qsizetype>(width + 3, 40)), text});
    }
    m_sample->setFields(fields);
    m_sample->setRecords(rows);
    m_caption->setText(tr("Bad rows: %1").arg(numberText(rule["bad"].toDouble())));
    m_evidence->setVisible(rule.contains("sql"));
}

} // namespace penstock
