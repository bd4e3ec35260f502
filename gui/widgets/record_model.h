#pragma once

#include "gui/look/status.h"

#include <QAbstractTableModel>
#include <QJsonObject>
#include <QModelIndex>
#include <QVariant>

#include <functional>

namespace penstock {

/// A part of a cell's width, from 0 to 1.
struct Bar {
    double from;
    double to;
    Status status;
};

/// How one column shows the API's records. Any of its functions may be left out.
struct Field {
    template <typename T>
    using Of = std::function<T(const QJsonObject&)>;

    QString title;
    int width = 0; ///< In characters; 0 shares what is left.
    Of<QString> text{};
    Of<Status> status{};       ///< A badge before the text.
    Of<QList<Status>> strip{}; ///< Small badges at the right.
    Of<QList<Bar>> bars{};
    bool isNumber = false;
};

/// The text of an entry.
Field::Of<QString> entry(const QString& key);
/// A badge and a name for the state in an entry.
Field stateField(const QString& title, const QString& key);
Field numberField(const QString& title, int width, Field::Of<QString> text);

/// A list of the API's records.
class RecordModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    void setFields(QList<Field> fields);
    const QList<Field>& fields() const { return m_fields; }
    void setRecords(QList<QJsonObject> records);
    const QList<QJsonObject>& records() const { return m_records; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role = Qt::DisplayRole) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QList<Field> m_fields;
    QList<QJsonObject> m_records;
};

} // namespace penstock
