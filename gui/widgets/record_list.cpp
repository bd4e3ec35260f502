#include "gui/widgets/record_list.h"

#include "gui/look/theme.h"
#include "gui/widgets/parts.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QItemSelectionModel>
#include <QKeyEvent>
#include <QKeySequence>
#include <QModelIndex>
#include <QPainter>
#include <QPointF>
#include <QRect>
#include <QRectF>
#include <QSet>
#include <QSize>
#include <QStyle>
#include <QStyleOptionViewItem>
#include <QStyledItemDelegate>

#include <algorithm>

namespace penstock {
namespace {

constexpr int padding = 5;

class RecordPainter : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        return {0, option.fontMetrics.height() + 11};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const auto& model = *static_cast<const RecordModel*>(index.model());
        const Field& field = model.fields()[index.column()];
        const QJsonObject& record = model.records()[index.row()];
        const qreal ratio = painter->device()->devicePixelRatioF();
        painter->fillRect(option.rect, option.state.testFlag(QStyle::State_Selected)    ? theme().selection
                                       : option.state.testFlag(QStyle::State_MouseOver) ? theme().window
                                                                                        : theme().surface);
        QRect room = option.rect.adjusted(padding, 0, -padding, 0);
        if (field.status) {
            constexpr int size = 16;
            painter->drawPixmap(room.left(), room.center().y() + 1 - size / 2,
                                badge(field.status(record), size, ratio));
            room.setLeft(room.left() + size + 7);
        }
        for (const Status status : field.strip ? field.strip(record) : QList<Status>()) {
            constexpr int size = 11;
            room.setRight(room.right() - size - 1);
            painter->drawPixmap(room.right() + 2, room.center().y() + 1 - size / 2,
                                badge(status, size, ratio));
        }
        for (const auto& [from, to, status] : field.bars ? field.bars(record) : QList<Bar>()) {
            const bool isThin = status == Status::Waiting;
            const QRectF bar(room.left() + from * room.width(), room.center().y() - (isThin ? 1 : 5),
                             std::max((to - from) * room.width(), 2.0), isThin ? 4 : 12);
            painter->fillRect(bar, faded(colourOf(status), status == Status::None ? 0.15F
                                                           : isThin               ? 0.5F
                                                                                  : 0.85F));
            if (colourOf(status) == theme().bad) {
                painter->drawPixmap(QPointF(bar.right() - 7, bar.top() - 1), badge(status, 14, ratio));
            }
        }
        if (field.text && !field.bars) {
            painter->setPen(theme().text);
            const QString text = field.text(record).left(500).replace('\n', ' ');
            painter->drawText(room, Qt::AlignVCenter | (field.isNumber ? Qt::AlignRight : Qt::AlignLeft),
                              option.fontMetrics.elidedText(text, Qt::ElideRight, room.width()));
        }
    }
};

class AxisHeader : public QHeaderView {
public:
    AxisHeader() : QHeaderView(Qt::Horizontal) {}

    QStringList labels;

protected:
    void paintSection(QPainter* painter, const QRect& rect, int section) const override {
        painter->save();
        QHeaderView::paintSection(painter, rect, section);
        painter->restore();
        painter->setPen(theme().faint);
        const QRect room = rect.adjusted(padding, 0, -padding, 0);
        for (int tick = 0; section == count() - 1 && tick < labels.size(); ++tick) {
            const int x = room.left() + room.width() * tick / static_cast<int>(labels.size());
            painter->drawLine(x, rect.top() + 4, x, rect.bottom());
            painter->drawText(room.adjusted(x - room.left() + 4, 0, 0, 0), Qt::AlignVCenter, labels[tick]);
        }
    }
};

} // namespace

RecordList::RecordList(const char* name, QString key, QString advice, QList<Field> fields)
    : m_key(std::move(key)), m_advice(std::move(advice)) {
    setObjectName(name);
    setHeader(new AxisHeader);
    setModel(&m_model);
    setItemDelegate(new RecordPainter(this));
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setSelectionMode(ExtendedSelection);
    viewport()->setAttribute(Qt::WA_Hover);
    header()->setStretchLastSection(false);
    setFields(std::move(fields));
    connect(this, &QTreeView::clicked, this, [this](const QModelIndex& index) {
        if (QApplication::keyboardModifiers() == Qt::NoModifier) {
            Q_EMIT recordClicked(QJsonObject(records()[index.row()]));
        }
    });
}

void RecordList::setFields(QList<Field> fields) {
    setHeaderHidden(std::ranges::all_of(fields, &QString::isEmpty, &Field::title));
    m_model.setFields(std::move(fields));
    for (int section = 0; const Field& field : m_model.fields()) {
        header()->setSectionResizeMode(section,
                                       field.width == 0 ? QHeaderView::Stretch : QHeaderView::Interactive);
        header()->resizeSection(section++, field.width * fontMetrics().horizontalAdvance('0') + 2 * padding);
    }
}

void RecordList::setRecords(QList<QJsonObject> records) {
    QSet<QString> keys;
    for (const QJsonObject& record : chosen()) {
        keys.insert(entry(m_key)(record));
    }
    m_isLoaded = true;
    m_isRefilling = true;
    m_model.setRecords(std::move(records));
    QItemSelection kept;
    for (int row = 0; !keys.isEmpty() && row < m_model.rowCount(); ++row) {
        if (keys.remove(entry(m_key)(m_model.records()[row]))) {
            kept.select(m_model.index(row, 0), m_model.index(row, 0));
        }
    }
    selectionModel()->select(kept, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    if (kept.size() == 1) {
        setAutoScroll(false);
        selectionModel()->setCurrentIndex(kept.first().topLeft(), QItemSelectionModel::NoUpdate);
        setAutoScroll(true);
    }
    m_isRefilling = false;
    viewport()->update();
    if (!keys.isEmpty()) {
        Q_EMIT chosenChanged();
    }
}

void RecordList::setAxis(const QStringList& labels) {
    static_cast<AxisHeader*>(header())->labels = labels;
    header()->viewport()->update();
}

QList<QJsonObject> RecordList::chosen() const {
    QList<QJsonObject> found;
    for (const QModelIndex& index : selectionModel()->selectedRows()) {
        found.append(records()[index.row()]);
    }
    return found;
}

bool RecordList::choose(const QJsonValue& key) {
    const auto found =
        std::ranges::find(records(), key, [&](const QJsonObject& record) { return record[m_key]; });
    if (found != records().end()) {
        selectionModel()->setCurrentIndex(m_model.index(static_cast<int>(found - records().begin()), 0),
                                          QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    }
    return found != records().end();
}

void RecordList::paintEvent(QPaintEvent* event) {
    QTreeView::paintEvent(event);
    if (records().isEmpty() && m_isLoaded) {
        paintAdvice(viewport(), m_advice);
    }
}

void RecordList::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    QTreeView::selectionChanged(selected, deselected);
    if (!m_isRefilling) {
        Q_EMIT chosenChanged();
    }
}

void RecordList::keyPressEvent(QKeyEvent* event) {
    if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && !current().isEmpty()) {
        Q_EMIT recordClicked(current());
    } else if (event->matches(QKeySequence::Copy)) {
        QStringList lines;
        for (const QJsonObject& record : chosen()) {
            QStringList cells;
            for (const Field& field : m_model.fields()) {
                cells.append(field.text ? field.text(record) : "");
            }
            lines.append(cells.join('\t'));
        }
        QApplication::clipboard()->setText(lines.join('\n'));
    } else {
        QTreeView::keyPressEvent(event);
    }
}

} // namespace penstock
