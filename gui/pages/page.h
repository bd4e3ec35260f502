#pragma once

#include "gui/actions/operator_actions.h"

#include <QAction>
#include <QElapsedTimer>
#include <QKeySequence>
#include <QShowEvent>
#include <QTimer>
#include <QWidget>

#include <functional>

namespace penstock {

/// A view that reads its data from the daemon, but only while it is in sight.
class Page : public QWidget {
    Q_OBJECT

public:
    /// It is read again after events of these kinds.
    Page(Session& session, const QStringList& eventKinds);

    /// Reads it again shortly. However often this is called, the daemon is asked a few times a second at
    /// most.
    void refreshSoon();

Q_SIGNALS:
    /// Asks for a run or task to be shown.
    void opened(const penstock::RunPlace& place);

protected:
    virtual void refresh() = 0;
    void showEvent(QShowEvent* event) override;

    void setContents(QWidget* contents, int margin = 12);
    /// It is enabled while the token may act and `isPossible`, as of the last `updateActions`.
    QAction* addOperation(const QString& text, std::function<bool()> isPossible,
                          const std::function<void()>& act, const QKeySequence& shortcut = {});
    void updateActions();

    Session& session() const { return m_session; }
    OperatorActions operations() { return {m_session, this}; }

private:
    Session& m_session;
    QTimer m_timer;
    QElapsedTimer m_sinceRefresh;
    QList<std::pair<QAction*, std::function<bool()>>> m_operations;
};

} // namespace penstock
