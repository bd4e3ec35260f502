#pragma once

#include "gui/widgets/record_list.h"

#include <QAction>
#include <QLabel>
#include <QShowEvent>
#include <QWidget>

namespace penstock {

/// The ways to a project, and those that were used before.
class WelcomeScreen : public QWidget {
    Q_OBJECT

public:
    WelcomeScreen(QAction* open, QAction* create, QAction* attach);

    static void rememberFolder(const QString& folder);

Q_SIGNALS:
    void folderChosen(const QString& folder);
    void remoteChosen(const QString& url);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void listRecent();

    RecordList* m_recent;
    QLabel* m_logo;
};

} // namespace penstock
