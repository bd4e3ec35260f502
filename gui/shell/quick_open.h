#pragma once

#include "gui/widgets/record_list.h"

#include <QDialog>
#include <QJsonObject>
#include <QKeyEvent>
#include <QWidget>

namespace penstock {

/// Finds a place by a part of its name. It deletes itself when it is closed.
class QuickOpen : public QDialog {
    Q_OBJECT

public:
    /// Each has a `name` and a `kind` to show.
    QuickOpen(QWidget* parent, QList<QJsonObject> places);

Q_SIGNALS:
    void picked(const QJsonObject& place);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void filter(const QString& text);
    void pick(const QJsonObject& place);

    QList<QJsonObject> m_places;
    RecordList* m_list;
};

} // namespace penstock
