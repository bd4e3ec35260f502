#pragma once

#include "gui/shell/main_window.h"
#include "tests/support/temp_folder.h"

#include <QApplication>

namespace penstock {

/// The real window on Qt's offscreen platform, with settings of its own, and a user's ways to work it.
class Desktop {
public:
    Desktop();

    MainWindow& window() { return *m_window; }

    /// Runs the event loop until `condition` holds. Throws, naming `what`, if it has not after half a minute.
    static void await(std::string_view what, const std::function<bool()>& condition);

    /// Waits until it is in sight.
    template <typename Widget>
    Widget& find(const QString& name = {}) {
        return static_cast<Widget&>(findIf(name.toStdString(), [&](QWidget* widget) {
            return dynamic_cast<Widget*>(widget) != nullptr &&
                   (name.isEmpty() || widget->objectName() == name);
        }));
    }
    /// Waits until it is in sight, and with `isEnabled`, until it is that too.
    QAbstractButton& button(const QString& text, bool isEnabled = true);
    void click(const QString& text);
    /// Waits for a cell that holds this text, and gives it.
    QModelIndex cell(const QString& view, const QString& text);
    void clickCell(const QString& view, const QModelIndex& index, Qt::KeyboardModifiers modifiers = {});
    void awaitLabel(const QString& text);

private:
    QWidget& findIf(std::string_view what, const std::function<bool(QWidget*)>& isWanted);

    TempFolder m_settings;
    std::unique_ptr<QApplication> m_application;
    std::unique_ptr<MainWindow> m_window;
};

} // namespace penstock
