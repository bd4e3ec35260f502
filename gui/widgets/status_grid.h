#pragma once

#include "gui/look/status.h"

#include <QAbstractTableModel>
#include <QDate>
#include <QHash>
#include <QItemSelection>
#include <QModelIndex>
#include <QPaintEvent>
#include <QSet>
#include <QTableView>
#include <QTime>
#include <QVariant>

namespace penstock {

/// A status for each row in each column, which is a run or a date.
class StatusGridModel : public QAbstractTableModel {
    Q_OBJECT

public:
    struct Line {
        QString key;
        QDate date;
        QString title;
        QList<Status> cells; ///< Rows past its end have none.
        QSet<int> markedRows{};
        QTime time{}; ///< Shown if dates alone do not tell the columns apart.
    };
    using QAbstractTableModel::QAbstractTableModel;

    void setContents(QStringList rows, QList<Line> columns);
    void setCell(int row, int column, Status status);

    const QStringList& rows() const { return m_rows; }
    const QList<Line>& columns() const { return m_columns; }
    /// -1 if there is none.
    int rowOf(const QString& name) const { return m_rowsByName.value(name, -1); }
    int columnOf(const QString& key) const;
    Status statusAt(const QModelIndex& index) const {
        return m_columns[index.column()].cells.value(index.row(), Status::None);
    }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QStringList m_rows;
    QHash<QString, int> m_rowsByName;
    QList<Line> m_columns;
};

/// Shows one, with the newest column at the right.
class StatusGrid : public QTableView {
    Q_OBJECT

public:
    /// A row's name and a column's key.
    using Cell = std::pair<QString, QString>;

    StatusGrid(const char* name, QString advice);

    StatusGridModel& contents() { return m_model; }
    /// Keeps the selection on its cells, and the newest column in sight if it was.
    void setContents(QStringList rows, QList<StatusGridModel::Line> columns);

    /// Until it is given contents, it says nothing.
    void clear();

    QList<Cell> chosen() const;
    /// False if there is no such cell.
    bool choose(const Cell& cell);

Q_SIGNALS:
    void chosenChanged();

protected:
    void paintEvent(QPaintEvent* event) override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;

private:
    StatusGridModel m_model;
    QString m_advice;
    bool m_isLoaded = false;
    bool m_isRefilling = false;
};

} // namespace penstock
