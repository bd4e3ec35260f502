#include "gui/widgets/parts.h"

#include "gui/look/theme.h"

#include <QBoxLayout>
#include <QFontDatabase>
#include <QFrame>
#include <QKeySequence>
#include <QObject>
#include <QPainter>
#include <QSettings>

namespace penstock {
namespace {

QWidget* boxOf(QWidget* box, QBoxLayout::Direction direction, std::initializer_list<QWidget*> items,
               int margin) {
    auto* layout = new QBoxLayout(direction, box);
    layout->setContentsMargins(margin, margin, margin, margin);
    layout->setSpacing(8);
    for (QWidget* item : items) {
        if (item == nullptr) {
            layout->addStretch(1);
        } else {
            layout->addWidget(item,
                              direction == QBoxLayout::TopToBottom && item == *std::rbegin(items) ? 1 : 0);
        }
    }
    return box;
}

} // namespace

QLabel* label(const QString& text, const char* style) {
    auto* made = new QLabel(text);
    made->setTextFormat(Qt::PlainText);
    made->setObjectName(style);
    return made;
}

QLabel* paragraph(const char* style) {
    QLabel* made = label({}, style);
    made->setWordWrap(true);
    made->setTextInteractionFlags(Qt::TextSelectableByMouse);
    made->setMinimumWidth(1);
    return made;
}

QPushButton* button(QAction* action, const char* style) {
    auto* made = new QPushButton;
    made->setObjectName(style);
    made->setAutoDefault(false);
    const auto follow = [made, action] {
        made->setText(action->text());
        made->setToolTip(action->shortcut().toString(QKeySequence::NativeText));
        made->setEnabled(action->isEnabled());
    };
    follow();
    QObject::connect(action, &QAction::changed, made, follow);
    QObject::connect(made, &QPushButton::clicked, action, &QAction::trigger);
    return made;
}

QPlainTextEdit* codeView() {
    auto* view = new QPlainTextEdit;
    view->setReadOnly(true);
    view->setUndoRedoEnabled(false);
    view->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    return view;
}

QWidget* row(std::initializer_list<QWidget*> items) {
    return boxOf(new QWidget, QBoxLayout::LeftToRight, items, 0);
}

QWidget* column(std::initializer_list<QWidget*> items, int margin) {
    return boxOf(new QWidget, QBoxLayout::TopToBottom, items, margin);
}

QWidget* card(std::initializer_list<QWidget*> items) {
    auto* frame = new QFrame;
    frame->setObjectName("card");
    return boxOf(frame, QBoxLayout::TopToBottom, items, 10);
}

QSplitter* splitter(const QString& name, Qt::Orientation orientation,
                    std::initializer_list<std::pair<QWidget*, int>> shares) {
    auto* made = new QSplitter(orientation);
    made->setChildrenCollapsible(false);
    QList<int> sizes;
    for (const auto& [widget, share] : shares) {
        made->addWidget(widget);
        sizes.append(share * 1000);
    }
    made->setSizes(sizes);
    const QString key = "layout/" + name;
    made->restoreState(QSettings().value(key).toByteArray());
    made->setHandleWidth(10);
    QObject::connect(made, &QSplitter::splitterMoved, made,
                     [made, key] { QSettings().setValue(key, made->saveState()); });
    return made;
}

void paintAdvice(QWidget* viewport, const QString& text) {
    QPainter painter(viewport);
    painter.setPen(theme().faint);
    painter.drawText(viewport->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, text);
}

StatusBadge::StatusBadge(int size) {
    setFixedSize(size, size);
}

void StatusBadge::setStatus(Status status) {
    m_status = status;
    setAccessibleName(stateText(status));
    update();
}

void StatusBadge::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).drawPixmap(0, 0, badge(m_status, width(), devicePixelRatioF()));
}

} // namespace penstock
