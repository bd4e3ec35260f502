#include "gui/pages/page.h"

#include <QVBoxLayout>

namespace penstock {

Page::Page(Session& session, const QStringList& eventKinds) : m_session(session) {
    m_timer.setSingleShot(true);
    connect(&m_timer, &QTimer::timeout, this, [this] {
        // On a slow line, each request would otherwise supersede the last before its answer came.
        if (m_session.isBusy() && m_sinceRefresh.isValid() && !m_sinceRefresh.hasExpired(2000)) {
            m_timer.start(10);
        } else if (isVisible() && m_session.isOnline()) {
            m_sinceRefresh.start();
            refresh();
        }
    });
    connect(&session, &Session::wasReset, this, &Page::refreshSoon);
    connect(&session, &Session::onlineChanged, this, &Page::updateActions);
    connect(&session, &Session::happened, this, [this, eventKinds](const QString& kind) {
        if (eventKinds.contains(kind)) {
            refreshSoon();
        }
    });
}

void Page::refreshSoon() {
    constexpr qint64 leastApart = 250;
    if (!m_timer.isActive() && isVisible()) {
        m_timer.start(static_cast<int>(
            m_sinceRefresh.isValid() ? std::max<qint64>(leastApart - m_sinceRefresh.elapsed(), 0) : 0));
    }
}

void Page::showEvent(QShowEvent* /*event*/) {
    m_sinceRefresh.invalidate();
    m_timer.start(0);
}

void Page::setContents(QWidget* contents, int margin) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(margin, margin, margin, margin);
    layout->addWidget(contents);
}

QAction* Page::addOperation(const QString& text, std::function<bool()> isPossible,
                            const std::function<void()>& act, const QKeySequence& shortcut) {
    QAction* action = addAction(text, shortcut, this, act);
    action->setEnabled(false);
    m_operations.append({action, std::move(isPossible)});
    return action;
}

void Page::updateActions() {
    for (const auto& [action, isPossible] : m_operations) {
        action->setEnabled(m_session.mayAct() && isPossible());
    }
}

} // namespace penstock
