#include "gui/shell/workspace.h"

#include "gui/look/theme.h"
#include "gui/pages/counters/counters_page.h"
#include "gui/pages/overview_page.h"
#include "gui/pages/quality_page.h"
#include "gui/pages/serving/serving_page.h"
#include "gui/pages/transfers_page.h"
#include "gui/shell/quick_open.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QFrame>
#include <QIcon>
#include <QJsonObject>
#include <QKeySequence>
#include <QPushButton>
#include <QTimer>
#include <QToolButton>
#include <QVBoxLayout>

#include <ranges>

namespace penstock {

Workspace::Workspace(Locate locate, const QString& folder)
    : m_session(std::move(locate)),
      m_directory(m_session),
      m_pages(new QStackedWidget),
      m_pipelines(new PipelinesPage(m_session, m_directory)),
      m_alerts(new AlertsPage(m_session)),
      m_bannerText(paragraph()) {
    auto* overview = new OverviewPage(m_session, m_directory);
    for (Page* page : std::initializer_list<Page*>{overview, m_pipelines, new QualityPage(m_session),
                                                   m_alerts, new TransfersPage(m_session),
                                                   new ServingPage(m_session), new CountersPage(m_session)}) {
        m_pages->addWidget(page);
        connect(page, &Page::opened, this, &Workspace::showPlace);
    }
    connect(overview, &OverviewPage::alertOpened, this, &Workspace::showAlert);

    QPushButton* start = button(addAction(tr("Start the daemon"), this, [this] {
        m_daemonTrouble.clear();
        m_daemon->start();
    }));
    m_banner = row({m_bannerText, start});
    m_banner->setObjectName("banner");
    m_banner->layout()->setContentsMargins(12, 6, 12, 6);
    static_cast<QBoxLayout*>(m_banner->layout())->setStretch(0, 1);
    m_banner->hide();
    start->setVisible(!folder.isEmpty());

    QWidget* right = column({m_banner, m_pages});
    m_contents = row({makeRail({tr("Overview"), tr("Pipelines"), tr("Quality"), tr("Alerts"), tr("Transfers"),
                                tr("Serving"), tr("Counters")}),
                      right});
    for (QWidget* box : {right, m_contents}) {
        box->layout()->setSpacing(0);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_contents);

    connect(&m_session, &Session::onlineChanged, this, &Workspace::showConnection);
    if (!folder.isEmpty()) {
        m_daemon = std::make_unique<LocalDaemon>(folder);
        connect(m_daemon.get(), &LocalDaemon::ended, this, [this](const QString& reason) {
            m_daemonTrouble = reason;
            showConnection();
        });
        if (!hasDaemon(folder)) {
            QTimer::singleShot(0, m_daemon.get(), &LocalDaemon::start);
        }
    }
}

// The pages go before the session that they use.
Workspace::~Workspace() {
    m_session.disconnect();
    delete m_contents;
}

QWidget* Workspace::makeRail(const QStringList& titles) {
    auto* rail = new QFrame;
    rail->setObjectName("rail");
    auto* layout = new QVBoxLayout(rail);
    layout->setContentsMargins(6, 10, 7, 10);
    for (const auto& [position, title] : std::views::enumerate(titles)) {
        auto* tab = new QToolButton;
        tab->setText(title);
        tab->setCheckable(true);
        tab->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
        tab->setIconSize({22, 22});
        tab->setFixedWidth(68);
        tab->setShortcut(QString("Ctrl+%1").arg(position + 1));
        tab->setToolTip(tab->shortcut().toString(QKeySequence::NativeText));
        m_rail.addButton(tab, static_cast<int>(position));
        layout->addWidget(tab);
    }
    layout->addStretch();
    m_rail.button(0)->setChecked(true);
    connect(&m_rail, &QButtonGroup::idToggled, this,
            [this] { m_pages->setCurrentIndex(m_rail.checkedId()); });
    drawRail();
    return rail;
}

void Workspace::drawRail() {
    for (QAbstractButton* tab : m_rail.buttons()) {
        const QString name = pageNames()[m_rail.id(tab)];
        QIcon icon(drawing(name, theme().faint, 22, devicePixelRatioF()));
        icon.addPixmap(drawing(name, theme().accent, 22, devicePixelRatioF()), QIcon::Normal, QIcon::On);
        tab->setIcon(icon);
    }
}

void Workspace::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange) {
        drawRail();
    }
}

void Workspace::showConnection() {
    if (m_session.isOnline()) {
        m_daemonTrouble.clear();
    }
    const bool isStarting = m_daemon && m_daemon->isRunning() && m_session.status().isEmpty();
    m_bannerText->setText(tr("%1. What you see may be out of date; trying again…").arg(m_session.trouble()) +
                          (m_daemonTrouble.isEmpty() ? "" : "\n" + m_daemonTrouble));
    m_banner->setVisible(!m_session.isOnline() && !isStarting);
}

void Workspace::showPage(const QString& name) {
    m_rail.button(static_cast<int>(pageNames().indexOf(name)))->setChecked(true);
}

void Workspace::showPlace(const RunPlace& place) {
    showPage("pipelines");
    m_pipelines->showPlace(place);
}

void Workspace::showAlert(qint64 id) {
    showPage("alerts");
    m_alerts->showAlert(id);
}

void Workspace::askWhereToGo() {
    QList<QJsonObject> places;
    for (const QString& name : m_directory.pipelines().keys()) {
        places.append({{"name", name}, {"kind", tr("Pipeline")}});
    }
    for (QAbstractButton* tab : m_rail.buttons()) {
        places.append({{"name", tab->text()}, {"kind", tr("Page")}, {"page", pageNames()[m_rail.id(tab)]}});
    }
    auto* dialog = new QuickOpen(this, places);
    connect(dialog, &QuickOpen::picked, this, [this](const QJsonObject& place) {
        if (place.contains("page")) {
            showPage(place["page"].toString());
        } else {
            showPlace({place["name"].toString()});
        }
    });
    dialog->open();
}

} // namespace penstock
