#include "tests/gui/desktop.h"

#include "gui/look/theme.h"

#include <QDeadlineTimer>
#include <QLoggingCategory>
#include <QSettings>
#include <QTest>

namespace penstock {

Desktop::Desktop() {
    static int count = 1;
    static char* name = program_invocation_name;
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // That platform warns of each change to a window's size hints.
    QLoggingCategory::setFilterRules("default.warning=false");
    m_application = std::make_unique<QApplication>(count, &name);
    QApplication::setOrganizationName("penstock");
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, m_settings.path().c_str());
    applyTheme("light");
    m_window = std::make_unique<MainWindow>();
    m_window->show();
}

void Desktop::await(std::string_view what, const std::function<bool()>& condition) {
    QTimer pulse;
    pulse.start(5);
    for (const QDeadlineTimer deadline(30'000); !condition();) {
        if (deadline.hasExpired()) {
            throw std::runtime_error("the window never showed " + std::string(what));
        }
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
}

QWidget& Desktop::findIf(std::string_view what, const std::function<bool(QWidget*)>& isWanted) {
    QWidget* found = nullptr;
    await(what, [&] {
        for (QWidget* widget : m_window->findChildren<QWidget*>()) {
            found = widget->isVisible() && isWanted(widget) ? widget : found;
        }
        return found != nullptr;
    });
    return *found;
}

QAbstractButton& Desktop::button(const QString& text, bool isEnabled) {
    return static_cast<QAbstractButton&>(findIf(text.toStdString(), [&](QWidget* widget) {
        const auto* one = qobject_cast<QAbstractButton*>(widget);
        return one != nullptr && one->text() == text && (one->isEnabled() || !isEnabled);
    }));
}

void Desktop::click(const QString& text) {
    QTest::mouseClick(&button(text), Qt::LeftButton);
}

QModelIndex Desktop::cell(const QString& view, const QString& text) {
    const QAbstractItemModel& model = *find<QAbstractItemView>(view).model();
    QModelIndex found;
    await(text.toStdString(), [&] {
        for (int column = 0; column < model.columnCount() && !found.isValid(); ++column) {
            found = model
                        .match(model.index(0, column), Qt::DisplayRole, text, 1,
                               Qt::MatchContains | Qt::MatchCaseSensitive)
                        .value(0);
        }
        return found.isValid();
    });
    return found;
}

void Desktop::clickCell(const QString& view, const QModelIndex& index, Qt::KeyboardModifiers modifiers) {
    const auto& shown = find<QAbstractItemView>(view);
    QTest::mouseClick(shown.viewport(), Qt::LeftButton, modifiers, shown.visualRect(index).center());
}

void Desktop::awaitLabel(const QString& text) {
    findIf(text.toStdString(), [&](QWidget* widget) {
        const auto* one = qobject_cast<QLabel*>(widget);
        return one != nullptr && one->text().contains(text);
    });
}

} // namespace penstock
