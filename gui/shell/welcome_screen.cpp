#include "gui/shell/welcome_screen.h"

#include "gui/connection/remotes.h"
#include "gui/look/theme.h"
#include "gui/widgets/parts.h"

#include <QGridLayout>
#include <QJsonObject>
#include <QKeySequence>
#include <QSettings>

namespace penstock {
namespace {

QStringList recentFolders() {
    return QSettings().value("folders").toStringList();
}

void setFirst(const QString& folder, bool isKept) {
    QStringList folders = recentFolders();
    folders.removeAll(folder);
    QSettings().setValue("folders", (isKept ? QStringList(folder) + folders : folders).mid(0, 10));
}

} // namespace

WelcomeScreen::WelcomeScreen(QAction* open, QAction* create, QAction* attach)
    : m_recent(new RecordList("recent", "place", tr("Projects that you open will be listed here."),
                              {{{}, 0, entry("place")}})),
      m_logo(label()) {
    QLabel* purpose = paragraph("faint");
    purpose->setText(tr("Computes tables on a schedule, checks them, and publishes only the good ones."));
    QWidget* recent = card({label(tr("Recent"), "heading"), m_recent});
    recent->setFixedHeight(240);
    QWidget* middle = column({row({m_logo, label("Penstock", "headline"), nullptr}), purpose,
                              row({button(open, "primary"), button(create), button(attach)}), recent});
    middle->layout()->setSpacing(16);
    middle->setFixedWidth(600);
    (new QGridLayout(this))->addWidget(middle, 0, 0, Qt::AlignCenter);

    connect(m_recent, &RecordList::recordClicked, this, [this](const QJsonObject& used) {
        if (used["remote"].toBool()) {
            Q_EMIT remoteChosen(used["place"].toString());
        } else {
            Q_EMIT folderChosen(used["place"].toString());
        }
    });
    m_recent->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_recent->addAction(tr("Forget"), QKeySequence::Delete, this, [this] {
        for (const QJsonObject& used : m_recent->chosen()) {
            if (used["remote"].toBool()) {
                forgetRemote(used["place"].toString());
            } else {
                setFirst(used["place"].toString(), false);
            }
        }
        listRecent();
    });
}

void WelcomeScreen::rememberFolder(const QString& folder) {
    setFirst(folder, true);
}

void WelcomeScreen::showEvent(QShowEvent* /*event*/) {
    m_logo->setPixmap(drawing("penstock", theme().accent, 40, devicePixelRatioF()));
    listRecent();
}

void WelcomeScreen::listRecent() {
    QList<QJsonObject> places;
    for (const bool isRemote : {false, true}) {
        for (const QString& place : isRemote ? savedRemotes() : recentFolders()) {
            places.append({{"place", place}, {"remote", isRemote}});
        }
    }
    m_recent->setRecords(places);
}

} // namespace penstock
