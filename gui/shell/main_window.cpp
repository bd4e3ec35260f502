#include "gui/shell/main_window.h"

#include "gui/connection/remotes.h"
#include "gui/look/theme.h"
#include "gui/shell/alert_tray.h"
#include "gui/shell/connect_dialog.h"
#include "gui/shell/welcome_screen.h"

#include <QAction>
#include <QActionGroup>
#include <QCloseEvent>
#include <QDialog>
#include <QDir>
#include <QFile>
#include <QFileDialog>
#include <QKeySequence>
#include <QMenuBar>
#include <QMessageBox>
#include <QProcess>
#include <QPushButton>
#include <QSettings>
#include <QStatusBar>
#include <QSystemTrayIcon>
#include <QUrl>
#include <QWidget>

namespace penstock {

MainWindow::MainWindow() : m_screens(new QStackedWidget), m_connection(label({}, "faint")) {
    setWindowTitle("Penstock");
    setWindowIcon(drawing("penstock", theme().accent, 64, 2));
    setCentralWidget(m_screens);
    statusBar()->setSizeGripEnabled(false);
    m_connection->setContentsMargins(0, 0, 12, 0);
    statusBar()->addPermanentWidget(m_connection);
    addMenus();
    resize(1280, 800);
    restoreGeometry(QSettings().value("layout/window").toByteArray());
}

void MainWindow::addMenus() {
    const auto withFolder = [this](const QString& title, void (MainWindow::*use)(const QString&)) {
        return [=, this] {
            if (const QString folder = QFileDialog::getExistingDirectory(this, title); !folder.isEmpty()) {
                (this->*use)(folder);
            }
        };
    };
    QMenu* project = menuBar()->addMenu(tr("&Project"));
    QAction* open = project->addAction(tr("Open a project…"), QKeySequence::Open, this,
                                       withFolder(tr("The project's folder"), &MainWindow::openFolder));
    QAction* create =
        project->addAction(tr("New project…"), QKeySequence::New, this,
                           withFolder(tr("A folder for the new project"), &MainWindow::createProject));
    QAction* attach = project->addAction(tr("Connect to a daemon…"), this, [this] { askForRemote({}); });
    project->addSeparator();
    project->addAction(tr("Close the project"), QKeySequence::Close, this, &MainWindow::leave);
    project->addAction(tr("Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);

    QMenu* view = menuBar()->addMenu(tr("&View"));
    view->addAction(tr("Go to…"), Qt::CTRL | Qt::Key_K, this, [this] {
        if (m_workspace != nullptr) {
            m_workspace->askWhereToGo();
        }
    });
    addChoices(view->addMenu(tr("Theme")), "theme",
               {{tr("As the desktop"), ""}, {tr("Light"), "light"}, {tr("Dark"), "dark"}}, applyTheme);
    addChoices(view->addMenu(tr("Language")), "language",
               {{tr("As the desktop"), ""}, {"English", "en"}, {"简体中文", "zh_CN"}},
               [this](const QString& /*language*/) {
                   statusBar()->showMessage(tr("The language changes when the dashboard is next started."));
               });

    auto* welcome = new WelcomeScreen(open, create, attach);
    m_screens->addWidget(welcome);
    connect(welcome, &WelcomeScreen::folderChosen, this, &MainWindow::openFolder);
    connect(welcome, &WelcomeScreen::remoteChosen, this, [this](const QString& url) { openRemote(url); });
}

void MainWindow::addChoices(QMenu* menu, const QString& setting,
                            const QList<std::pair<QString, QString>>& choices,
                            const std::function<void(const QString&)>& apply) {
    auto* group = new QActionGroup(menu);
    for (const auto& [text, value] : choices) {
        QAction* action = group->addAction(menu->addAction(text, this, [=] {
            QSettings().setValue(setting, value);
            apply(value);
        }));
        action->setCheckable(true);
        action->setChecked(QSettings().value(setting).toString() == value);
    }
}

void MainWindow::openFolder(const QString& folder) {
    const QString path = QDir(folder).canonicalPath();
    if (path.isEmpty() || !QFile::exists(path + "/penstock.yaml")) {
        complain(tr("There is no penstock.yaml in %1.").arg(folder));
    } else if (leave()) {
        WelcomeScreen::rememberFolder(path);
        showWorkspace(new Workspace(locateInFolder(path), path), QDir(path).dirName());
    }
}

void MainWindow::createProject(const QString& folder) {
    auto* init = new QProcess(this);
    const auto report = [=, this] {
        if (init->error() != QProcess::FailedToStart && init->exitCode() == 0) {
            openFolder(folder);
        } else {
            complain(init->error() == QProcess::FailedToStart ? init->errorString()
                                                              : QString(init->readAllStandardError()));
        }
        init->deleteLater();
    };
    connect(init, &QProcess::finished, this, report);
    connect(init, &QProcess::errorOccurred, this, report);
    init->start(penstockProgram(), {"-C", folder, "init", "--example", "morning"});
}

void MainWindow::openRemote(const QString& url, const QString& token, const QString& authoritiesFile) {
    if (token.isEmpty()) {
        readToken(url, this, [=, this](const QString& kept) {
            kept.isEmpty() ? askForRemote(url) : openRemote(url, kept, authoritiesFile);
        });
    } else if (leave()) {
        showWorkspace(new Workspace(locateAt(
                          url, token, authoritiesFile.isEmpty() ? authoritiesFileOf(url) : authoritiesFile)),
                      QUrl(url).authority());
    }
}

void MainWindow::askForRemote(const QString& url) {
    auto* dialog = new ConnectDialog(this, url);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        if (dialog->isToBeSaved()) {
            saveRemote(dialog->url(), dialog->token(), dialog->authoritiesFile(), this,
                       [this](const QString& error) {
                           statusBar()->showMessage(
                               error.isEmpty() ? "" : tr("The token was not kept: %1").arg(error));
                       });
        }
        openRemote(dialog->url(), dialog->token(), dialog->authoritiesFile());
    });
    dialog->open();
}

void MainWindow::showWorkspace(Workspace* workspace, const QString& place) {
    m_workspace = workspace;
    m_screens->setCurrentIndex(m_screens->addWidget(workspace));
    setWindowTitle(place + " — Penstock");
    Session& session = workspace->session();
    connect(&session, &Session::failed, this,
            [this](const QString& message) { statusBar()->showMessage(message, 10'000); });
    connect(&session, &Session::onlineChanged, this, [this, &session] {
        const QString project = session.status()["project"].toString();
        m_connection->setText(!session.isOnline() ? tr("Not connected")
                              : session.mayAct()  ? tr("Connected to %1").arg(project)
                                                  : tr("Connected to %1, to view only").arg(project));
    });
    if (QSystemTrayIcon::isSystemTrayAvailable()) {
        connect(new AlertTray(session, workspace), &AlertTray::chosen, this, [this](qint64 alert) {
            m_workspace->showAlert(alert);
            setWindowState(windowState() & ~Qt::WindowMinimized);
            activateWindow();
        });
    }
}

bool MainWindow::leave() {
    if (const LocalDaemon* daemon = m_workspace != nullptr ? m_workspace->daemon() : nullptr;
        daemon != nullptr && daemon->isRunning()) {
        QMessageBox question(QMessageBox::Question, tr("The daemon"),
                             tr("The dashboard started this project's daemon. Should it go on?"),
                             QMessageBox::NoButton, this);
        question.setInformativeText(
            tr("If it stops, schedules, alerts and probes stop with it. Tasks that are running finish, but "
               "none starts after them until a daemon is back."));
        const QPushButton* stay = question.addButton(tr("Go back"), QMessageBox::RejectRole);
        const QPushButton* stop = question.addButton(tr("Stop it"), QMessageBox::DestructiveRole);
        question.setDefaultButton(question.addButton(tr("Leave it running"), QMessageBox::AcceptRole));
        question.exec();
        if (question.clickedButton() == stay) {
            return false;
        }
        if (question.clickedButton() == stop) {
            daemon->stop();
        }
    }
    delete std::exchange(m_workspace, nullptr);
    m_connection->clear();
    setWindowTitle("Penstock");
    return true;
}

void MainWindow::complain(const QString& message) {
    auto* box = new QMessageBox(QMessageBox::Warning, "Penstock", message, QMessageBox::Ok, this);
    box->setTextFormat(Qt::PlainText);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(leave());
    QSettings().setValue("layout/window", saveGeometry());
}

} // namespace penstock
