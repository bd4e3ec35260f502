#pragma once

#include "gui/connection/local_daemon.h"
#include "gui/pages/alerts_page.h"
#include "gui/pages/pipelines/pipelines_page.h"

#include <QButtonGroup>
#include <QEvent>
#include <QLabel>
#include <QStackedWidget>
#include <QWidget>

#include <memory>

namespace penstock {

/// The pages of one daemon, under a banner while that is away.
class Workspace : public QWidget {
    Q_OBJECT

public:
    /// As `--page` takes them.
    static QStringList pageNames() {
        return {"overview", "pipelines", "quality", "alerts", "transfers", "serving", "counters"};
    }

    /// With a `folder`, it starts that project's daemon if there is none.
    explicit Workspace(Locate locate, const QString& folder = {});
    ~Workspace() override;

    Session& session() { return m_session; }
    /// Null for a daemon elsewhere.
    LocalDaemon* daemon() const { return m_daemon.get(); }

    void showPage(const QString& name);
    void showPlace(const RunPlace& place);
    void showAlert(qint64 id);
    void askWhereToGo();

protected:
    void changeEvent(QEvent* event) override;

private:
    QWidget* makeRail(const QStringList& titles);
    void drawRail();
    void showConnection();

    Session m_session;
    PipelineDirectory m_directory;
    std::unique_ptr<LocalDaemon> m_daemon;
    QString m_daemonTrouble;
    QButtonGroup m_rail;
    QStackedWidget* m_pages;
    PipelinesPage* m_pipelines;
    AlertsPage* m_alerts;
    QWidget* m_banner;
    QLabel* m_bannerText;
    QWidget* m_contents;
};

} // namespace penstock
