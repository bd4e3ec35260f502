#pragma once

#include "gui/connection/session.h"

#include <QCheckBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QWidget>

#include <memory>

namespace penstock {

/// Asks for a daemon's address and a token, and is accepted once they work. It deletes itself when it is
/// closed.
class ConnectDialog : public QDialog {
    Q_OBJECT

public:
    ConnectDialog(QWidget* parent, const QString& url);

    QString url() const { return m_url->text().trimmed(); }
    QString token() const { return m_token->text(); }
    QString authoritiesFile() const { return m_authorities->text().trimmed(); }
    bool isToBeSaved() const { return m_saves->isChecked(); }

private:
    void tryOut();

    QLineEdit* m_url;
    QLineEdit* m_token;
    QLineEdit* m_authorities;
    QCheckBox* m_saves;
    QLabel* m_note;
    std::unique_ptr<Session> m_trial;
};

} // namespace penstock
