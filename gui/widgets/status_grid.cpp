#include "gui/widgets/status_grid.h"

#include "gui/look/theme.h"
#include "gui/look/wording.h"
#include "gui/widgets/parts.h"

#include <QAbstractItemDelegate>
#include <QFont>
#include <QHeaderView>
#include <QItemSelectionModel>
#include <QLocale>
#include <QPainter>
#include <QPen>
#include <QPoint>
#include <QRect>
#include <QScrollBar>
#include <QSize>
#include <QStyle>
#include <QStyleOptionViewItem>

#include <algorithm>

namespace penstock {
namespace {

constexpr int cellSize = 25;
constexpr int badgeSize = 19;

class CellPainter : public QAbstractItemDelegate {
public:
    using QAbstractItemDelegate::QAbstractItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return {cellSize, cellSize};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        constexpr int margin = (cellSize - badgeSize) / 2;
        const auto& model = *static_cast<const StatusGridModel*>(index.model());
        const Status status = model.statusAt(index);
        if (option.state.testFlag(QStyle::State_Selected)) {
            painter->fillRect(option.rect, theme().surface);
            painter->setPen(QPen(theme().accent, 2));
            painter->setRenderHint(QPainter::Antialiasing);
            painter->drawRoundedRect(option.rect.adjusted(1, 1, -1, -1), 5, 5);
        }
        painter->drawPixmap(option.rect.topLeft() + QPoint(margin, margin),
                            badge(status, badgeSize, painter->device()->devicePixelRatioF()));
        if (model.columns()[index.column()].markedRows.contains(index.row())) {
            painter->save();
            painter->setRenderHint(QPainter::Antialiasing);
            painter->setPen(theme().surface);
            painter->setBrush(theme().text);
            painter->drawEllipse(option.rect.topRight() + QPointF(-4, 5), 4, 4);
            painter->restore();
        }
    }
};

/// Days of the month under each month's name, or where a day has many columns, times of day under each date.
class DateHeader : public QHeaderView {
public:
    DateHeader() : QHeaderView(Qt::Horizontal) { setSectionsClickable(true); }

    QSize sizeHint() const override { return {0, 2 * fontMetrics().height() + 6}; }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const auto& columns = static_cast<const StatusGridModel*>(model())->columns();
        QPainter painter(viewport());
        QFont small = font();
        small.setPointSizeF(small.pointSizeF() * 0.85);
        painter.setFont(small);
        const int half = height() / 2;
        const bool showsTimes =
            columns.size() > 1 && columns.first().time.isValid() &&
            columns.size() > 3 * (std::abs(columns.first().date.daysTo(columns.last().date)) + 1);
        const auto periodOf = [&](int section) {
            return QLocale().toString(columns[section].date, showsTimes ? "MMM d" : "MMM");
        };
        for (int section = std::max(logicalIndexAt(0), 0), free = 0;
             section < count() && sectionViewportPosition(section) < width(); ++section) {
            const QDate date = columns[section].date;
            const int x = sectionViewportPosition(section);
            painter.setPen(date.dayOfWeek() > 5 ? faded(theme().faint, 0.6F) : theme().faint);
            if (!showsTimes) {
                painter.drawText(QRect(x, half, cellSize, half), Qt::AlignCenter,
                                 QString::number(date.day()));
            } else if (section % 2 == 0) {
                painter.drawText(QRect(x + 3, half, 2 * cellSize, half), Qt::AlignVCenter,
                                 columns[section].time.toString("HH:mm"));
            }
            if (x >= free && (free == 0 || periodOf(section) != periodOf(section - 1))) {
                painter.setPen(theme().text);
                painter.drawText(QRect(x + 3, 0, 3 * cellSize, half), Qt::AlignBottom, periodOf(section));
                free = x + cellSize * (showsTimes ? 2 : 1);
            }
        }
    }
};

} // namespace

void StatusGridModel::setContents(QStringList rows, QList<Line> columns) {
    beginResetModel();
    m_rows = std::move(rows);
    m_columns = std::move(columns);
    m_rowsByName.clear();
    for (int row = 0; row < m_rows.size(); ++row) {
        m_rowsByName.insert(m_rows[row], row);
    }
    endResetModel();
}

void StatusGridModel::setCell(int row, int column, Status status) {
    QList<Status>& cells = m_columns[column].cells;
    cells.resize(m_rows.size(), Status::None);
    cells[row] = status;
    Q_EMIT dataChanged(index(row, column), index(row, column));
}

int StatusGridModel::columnOf(const QString& key) const {
    const auto found = std::ranges::find(m_columns, key, &Line::key);
    return found != m_columns.end() ? static_cast<int>(found - m_columns.begin()) : -1;
}

int StatusGridModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int StatusGridModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
}

QVariant StatusGridModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    if (role == Qt::ToolTipRole) {
        return plainTip(
            QStringList{m_rows[index.row()], m_columns[index.column()].title, stateText(statusAt(index))}
                .join('\n'));
    }
    return role == Qt::DisplayRole ? stateText(statusAt(index)) : QVariant();
}

QVariant StatusGridModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole) {
        return {};
    }
    const QString text = orientation == Qt::Vertical ? m_rows.value(section) : m_columns.value(section).title;
    constexpr qsizetype longest = 44;
    return role == Qt::ToolTipRole ? plainTip(text)
           : text.size() > longest ? text.first(longest / 2) + "…" + text.last(longest / 2 - 1)
                                   : text;
}

StatusGrid::StatusGrid(const char* name, QString advice) : m_advice(std::move(advice)) {
    setObjectName(name);
    setHorizontalHeader(new DateHeader);
    setModel(&m_model);
    setItemDelegate(new CellPainter(this));
    setShowGrid(false);
    setTabKeyNavigation(false);
    for (QHeaderView* header : {horizontalHeader(), verticalHeader()}) {
        header->setMinimumSectionSize(cellSize);
        header->setDefaultSectionSize(cellSize);
        header->setSectionResizeMode(QHeaderView::Fixed);
        header->setHighlightSections(false);
    }
    connect(horizontalScrollBar(), &QScrollBar::valueChanged, this,
            [this] { horizontalHeader()->viewport()->update(); });
    connect(horizontalScrollBar(), &QScrollBar::rangeChanged, this,
            [this, end = 0](int /*least*/, int most) mutable {
                if (horizontalScrollBar()->value() >= std::exchange(end, most)) {
                    horizontalScrollBar()->setValue(most);
                }
            });
}

void StatusGrid::setContents(QStringList rows, QList<StatusGridModel::Line> columns) {
    const auto before = chosen();
    QScrollBar* bar = horizontalScrollBar();
    const QString leftmost = bar->value() < bar->maximum() ? m_model.columns().value(bar->value()).key : "";
    m_isLoaded = true;
    m_isRefilling = true;
    m_model.setContents(std::move(rows), std::move(columns));
    if (const int column = m_model.columnOf(leftmost); column >= 0) {
        bar->setValue(column);
    }
    QItemSelection kept;
    for (const auto& [row, column] : before) {
        if (const QModelIndex index = m_model.index(m_model.rowOf(row), m_model.columnOf(column));
            index.isValid()) {
            kept.select(index, index);
        }
    }
    selectionModel()->select(kept, QItemSelectionModel::Select);
    setAutoScroll(false);
    selectionModel()->setCurrentIndex(kept.value(0).topLeft(), QItemSelectionModel::NoUpdate);
    setAutoScroll(true);
    m_isRefilling = false;
    if (kept.size() != before.size()) {
        Q_EMIT chosenChanged();
    }
}

void StatusGrid::clear() {
    setContents({}, {});
    m_isLoaded = false;
}

QList<StatusGrid::Cell> StatusGrid::chosen() const {
    QList<Cell> cells;
    for (const QModelIndex& index : selectionModel()->selectedIndexes()) {
        cells.append({m_model.rows()[index.row()], m_model.columns()[index.column()].key});
    }
    return cells;
}

bool StatusGrid::choose(const Cell& cell) {
    const QModelIndex index = m_model.index(m_model.rowOf(cell.first), m_model.columnOf(cell.second));
    if (index.isValid()) {
        selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect);
    }
    return index.isValid();
}

void StatusGrid::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (m_model.columns().isEmpty() && m_isLoaded) {
        paintAdvice(viewport(), m_advice);
    }
}

void StatusGrid::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    QTableView::selectionChanged(selected, deselected);
    if (!m_isRefilling) {
        Q_EMIT chosenChanged();
    }
}

} // namespace penstock
