#pragma once

#include "gui/widgets/record_list.h"

#include <QJsonObject>
#include <QLabel>
#include <QWidget>

namespace penstock {

/// The results of a check's rules, with the bad rows of the chosen one.
class RulesView : public QWidget {
    Q_OBJECT

public:
    RulesView();

    /// Chooses the worst, unless one is chosen and `isSameCheck`.
    void setRules(const QList<QJsonObject>& rules, bool isSameCheck);
    QJsonObject current() const { return m_rules->current(); }

Q_SIGNALS:
    void chosenChanged();

private:
    void showEvidence();

    RecordList* m_rules;
    RecordList* m_sample;
    QLabel* m_caption;
    QWidget* m_evidence;
};

} // namespace penstock
