#pragma once

#include "gui/connection/session.h"

#include <QAction>
#include <QComboBox>
#include <QJsonObject>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QVariantMap>
#include <QWidget>

#include <optional>

namespace penstock {

/// One attempt's log. It holds only a stretch of it, at first the end, so a log of any size opens at once.
class LogView : public QWidget {
    Q_OBJECT

public:
    explicit LogView(Session& session);

    /// As the API gives a task. For the same task, it adds what is new if the end is in sight.
    void setTask(const QJsonObject& task);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QString pathOf(const QStringList& more, QVariantMap query) const;
    qint64 size() const;
    void showEnd();
    /// `mark` is where the text that was searched for starts.
    void showFrom(qint64 offset, std::optional<qint64> mark = {});
    void showBytes(bool followsEnd);
    void followEnd();
    void searchBefore(qint64 offset);

    Session& m_session;
    QComboBox* m_attempt;
    QLineEdit* m_search;
    QLabel* m_note;
    QPlainTextEdit* m_text;
    QAction* m_earlier;
    QAction* m_later;
    QJsonObject m_task;
    qint64 m_offset = 0;
    QByteArray m_bytes;
    std::optional<qint64> m_found;
    bool m_isAtEnd = true;
    bool m_isReading = false;
    Latest m_reading;
};

} // namespace penstock
