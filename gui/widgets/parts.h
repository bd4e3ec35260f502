#pragma once

#include "gui/look/status.h"

#include <QAction>
#include <QLabel>
#include <QPaintEvent>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSplitter>
#include <QWidget>

namespace penstock {

// Small pieces that pages are put together from. Each is owned by whatever it is added to.

/// It never takes its text for markup. `style` is `headline`, `heading` or `faint`.
QLabel* label(const QString& text = {}, const char* style = "");
/// One that wraps, can be selected, and never makes the window wider.
QLabel* paragraph(const char* style = "");
/// Follows the action's text, tooltip and whether it is enabled.
QPushButton* button(QAction* action, const char* style = "");
/// Read-only, in a fixed-width font.
QPlainTextEdit* codeView();

/// A null item is stretch. In a column, the last item takes the room that is left.
QWidget* row(std::initializer_list<QWidget*> items);
QWidget* column(std::initializer_list<QWidget*> items, int margin = 0);
/// A column on a raised surface.
QWidget* card(std::initializer_list<QWidget*> items);

/// Remembers its sizes under `name`. `shares` are those at first.
QSplitter* splitter(const QString& name, Qt::Orientation orientation,
                    std::initializer_list<std::pair<QWidget*, int>> shares);

/// Draws a view's advice for when it is empty.
void paintAdvice(QWidget* viewport, const QString& text);

class StatusBadge : public QWidget {
public:
    explicit StatusBadge(int size);
    void setStatus(Status status);
    Status status() const { return m_status; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Status m_status = Status::None;
};

} // namespace penstock
