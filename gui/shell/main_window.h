#pragma once

#include "gui/shell/workspace.h"

#include <QCloseEvent>
#include <QLabel>
#include <QMainWindow>
#include <QMenu>
#include <QStackedWidget>

#include <functional>

namespace penstock {

/// The welcome screen, or the workspace of one project.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();

    /// Null on the welcome screen.
    Workspace* workspace() const { return m_workspace; }

    /// Says why not, if it holds no project.
    void openFolder(const QString& folder);
    /// Without a token, it takes the keychain's, or else asks.
    void openRemote(const QString& url, const QString& token = {}, const QString& authoritiesFile = {});
    /// With an example project in it.
    void createProject(const QString& folder);

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    void addMenus();
    void addChoices(QMenu* menu, const QString& setting, const QList<std::pair<QString, QString>>& choices,
                    const std::function<void(const QString&)>& apply);
    void askForRemote(const QString& url);
    void showWorkspace(Workspace* workspace, const QString& place);
    /// Asks what becomes of a daemon that the dashboard started. False if the user would rather stay.
    bool leave();
    void complain(const QString& message);

    QStackedWidget* m_screens;
    Workspace* m_workspace = nullptr;
    QLabel* m_connection;
};

} // namespace penstock
