#include "gui/widgets/record_model.h"

#include "gui/look/wording.h"

namespace penstock {

Field::Of<QString> entry(const QString& key) {
    return [key](const QJsonObject& record) { return record[key].toVariant().toString(); };
}

Field stateField(const QString& title, const QString& key) {
    return {title, 12, [key](const QJsonObject& record) { return stateText(record[key]); },
            [key](const QJsonObject& record) { return statusOf(record[key]); }};
}

Field numberField(const QString& title, int width, Field::Of<QString> text) {
    return {.title = title, .width = width, .text = std::move(text), .isNumber = true};
}

void RecordModel::setFields(QList<Field> fields) {
    beginResetModel();
    m_fields = std::move(fields);
    endResetModel();
}

// Not by a reset, which would lose the place that the user has scrolled to.
void RecordModel::setRecords(QList<QJsonObject> records) {
    const int before = rowCount();
    const auto after = static_cast<int>(records.size());
    if (after > before) {
        beginInsertRows({}, before, after - 1);
        m_records += records.sliced(before);
        endInsertRows();
    } else if (after < before) {
        beginRemoveRows({}, after, before - 1);
        m_records.resize(after);
        endRemoveRows();
    }
    m_records = std::move(records);
    if (after > 0 && !m_fields.isEmpty()) {
        Q_EMIT dataChanged(index(0, 0), index(after - 1, columnCount() - 1));
    }
}

int RecordModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_records.size());
}

int RecordModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_fields.size());
}

QVariant RecordModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole) ||
        !m_fields[index.column()].text) {
        return {};
    }
    const QString text = m_fields[index.column()].text(m_records[index.row()]);
    return role == Qt::ToolTipRole ? plainTip(text) : text;
}

QVariant RecordModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section >= m_fields.size()) {
        return {};
    }
    if (role == Qt::TextAlignmentRole) {
        return ((m_fields[section].isNumber ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt();
    }
    return role == Qt::DisplayRole ? m_fields[section].title : QVariant();
}

} // namespace penstock
