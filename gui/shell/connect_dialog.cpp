#include "gui/shell/connect_dialog.h"

#include "gui/connection/remotes.h"
#include "gui/widgets/parts.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QPushButton>

namespace penstock {

ConnectDialog::ConnectDialog(QWidget* parent, const QString& url)
    : QDialog(parent),
      m_url(new QLineEdit(url)),
      m_token(new QLineEdit),
      m_authorities(new QLineEdit(authoritiesFileOf(url))),
      m_saves(new QCheckBox(tr("Remember it, with the token in the keychain"))),
      m_note(paragraph("faint")) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Connect to a daemon"));
    setMinimumWidth(520);
    m_url->setPlaceholderText("https://scheduler.example.com:7420");
    m_token->setEchoMode(QLineEdit::Password);
    m_token->setPlaceholderText("penstock token add NAME --role operator");
    m_authorities->setPlaceholderText(tr("A PEM file; by default the system's"));
    m_saves->setChecked(true);
    auto* buttons = new QDialogButtonBox;
    buttons->addButton(tr("Close"), QDialogButtonBox::RejectRole);
    buttons->addButton(tr("Connect"), QDialogButtonBox::AcceptRole)->setObjectName("primary");

    auto* form = new QFormLayout(this);
    form->addRow(tr("Address"), m_url);
    form->addRow(tr("Token"), m_token);
    form->addRow(tr("Trusted certificates"), m_authorities);
    for (QWidget* wide : std::initializer_list<QWidget*>{m_saves, m_note, buttons}) {
        form->addRow(wide);
    }
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, &ConnectDialog::tryOut);
}

void ConnectDialog::tryOut() {
    m_note->setText(tr("Connecting…"));
    m_trial = std::make_unique<Session>(locateAt(url(), token(), authoritiesFile()));
    connect(m_trial.get(), &Session::onlineChanged, this, [this] {
        m_note->setText(m_trial->trouble());
        if (m_trial->isOnline()) {
            accept();
        }
    });
}

} // namespace penstock
