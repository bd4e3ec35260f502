#pragma once

#include "gui/widgets/record_model.h"

#include <QItemSelection>
#include <QJsonObject>
#include <QJsonValue>
#include <QKeyEvent>
#include <QPaintEvent>
#include <QTreeView>

namespace penstock {

/// Shows records as rows. A selection stays on its records when they are read again.
class RecordList : public QTreeView {
    Q_OBJECT

public:
    /// `key` is the entry that tells records apart. `advice` shows once it is known that there are none.
    RecordList(const char* name, QString key, QString advice, QList<Field> fields);

    void setFields(QList<Field> fields);
    void setRecords(QList<QJsonObject> records);
    const QList<QJsonObject>& records() const { return m_model.records(); }
    /// Labels, evenly apart, in place of the last column's title.
    void setAxis(const QStringList& labels);

    QList<QJsonObject> chosen() const;
    /// The first of those, or an empty one.
    QJsonObject current() const { return chosen().value(0); }
    /// False if there is no such record.
    bool choose(const QJsonValue& key);

Q_SIGNALS:
    /// Not for records that were only read again.
    void chosenChanged();
    void recordClicked(const QJsonObject& record);

protected:
    void paintEvent(QPaintEvent* event) override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    RecordModel m_model;
    QString m_key;
    QString m_advice;
    bool m_isLoaded = false;
    bool m_isRefilling = false;
};

} // namespace penstock
