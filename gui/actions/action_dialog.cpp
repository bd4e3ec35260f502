#include "gui/actions/action_dialog.h"

#include "gui/widgets/parts.h"

#include <QDialogButtonBox>
#include <QJsonDocument>
#include <QObject>
#include <QVBoxLayout>

#include <algorithm>

namespace penstock {

ActionDialog::ActionDialog(Session& session, QWidget* parent, const QString& verb)
    : QDialog(parent),
      m_session(session),
      m_inputs(new QWidget),
      m_form(new QFormLayout(m_inputs)),
      m_list(new RecordList("effects", "position", tr("This would affect nothing."),
                            {{tr("What"), 30, entry("subject"),
                              [](const QJsonObject& line) { return statusOf(line["state"]); }},
                             {tr("Effect"), 0, entry("effect")}})),
      m_inFull(codeView()) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(verb);
    resize(780, 460);
    m_inFull->setFont(font());
    connect(m_list, &RecordList::chosenChanged, this, &ActionDialog::showInFull);
    m_form->setContentsMargins({});
    auto* buttons = new QDialogButtonBox;
    buttons->addButton(tr("Close"), QDialogButtonBox::RejectRole);
    m_go = buttons->addButton(verb, QDialogButtonBox::AcceptRole);
    m_go->setObjectName("primary");
    m_go->setDefault(true);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(m_inputs);
    layout->addWidget(card({m_list}), 3);
    layout->addWidget(card({m_inFull}), 2);
    layout->addWidget(buttons);

    m_typing.setSingleShot(true);
    m_typing.setInterval(200);
    connect(&m_typing, &QTimer::timeout, this, &ActionDialog::replan);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(buttons, &QDialogButtonBox::accepted, this, [this] {
        m_go->setEnabled(false);
        m_inputs->setEnabled(false);
        perform(0);
    });
}

QLineEdit* ActionDialog::addText(const QString& title, const QString& text, const QString& hint) {
    auto* edit = new QLineEdit(text);
    edit->setPlaceholderText(hint);
    m_form->addRow(label(title), edit);
    connect(edit, &QLineEdit::textChanged, this, [this] {
        m_typing.start();
        updateButton();
    });
    return edit;
}

QComboBox* ActionDialog::addChoice(const QString& title, const QList<std::pair<QString, QString>>& choices) {
    auto* box = new QComboBox;
    for (const auto& [text, value] : choices) {
        box->addItem(text, value);
    }
    m_form->addRow(label(title), box);
    connect(box, &QComboBox::currentIndexChanged, this, &ActionDialog::replan);
    return box;
}

QLineEdit* ActionDialog::addReason() {
    m_reason = addText(tr("Reason"), {}, tr("Needed, for the audit log"));
    m_reason->setObjectName("reason");
    return m_reason;
}

void ActionDialog::start(std::function<QList<Step>()> plan) {
    m_plan = std::move(plan);
    replan();
    open();
    if (auto* first = m_reason != nullptr ? m_reason : m_inputs->findChild<QLineEdit*>()) {
        first->setFocus();
    }
}

void ActionDialog::replan() {
    m_steps = m_plan();
    m_steps.removeIf([this](const Step& step) { return m_done.contains(step.subject); });
    m_lines.clear();
    m_unanswered = 0;
    QObject* context = m_previews.renew();
    for (const Step& step : m_steps) {
        const qsizetype position = m_lines.size();
        m_lines.append({{"position", position},
                        {"subject", step.subject},
                        {"effect", step.effect},
                        {"state", "waiting"}});
        if (step.describe) {
            ++m_unanswered;
            QJsonObject body = step.body;
            body["dry_run"] = true;
            m_session.call(step.path, body, context, [this, position](const Session::Answer& answer) {
                --m_unanswered;
                note(position, answer ? "waiting" : "blocked",
                     answer ? m_steps[position].describe(QJsonDocument::fromJson(*answer).object())
                            : answer.error());
                updateButton();
            });
        }
    }
    showLines();
    updateButton();
}

void ActionDialog::perform(qsizetype position) {
    while (position < m_steps.size() && m_lines[position]["state"] != "waiting" &&
           m_lines[position]["state"] != "failed") {
        ++position;
    }
    if (position < m_steps.size()) {
        const Step& step = m_steps[position];
        m_session.call(
            step.path, step.body, this,
            [this, position](const Session::Answer& answer) {
                if (answer) {
                    m_done.insert(m_steps[position].subject);
                }
                note(position, answer ? "succeeded" : "failed", answer ? tr("Done") : answer.error());
                perform(position + 1);
            },
            step.method);
    } else if (std::ranges::any_of(m_lines,
                                   [](const QJsonObject& line) { return line["state"] == "failed"; })) {
        m_inputs->setEnabled(true);
        updateButton();
    } else {
        accept();
    }
}

void ActionDialog::note(qsizetype position, const QString& state, const QString& effect) {
    m_lines[position]["state"] = state;
    m_lines[position]["effect"] = effect;
    showLines();
}

void ActionDialog::showLines() {
    m_list->setRecords(m_lines);
    showInFull();
}

void ActionDialog::showInFull() {
    const QJsonObject line = m_list->chosen().value(0, m_lines.value(0));
    m_inFull->setPlainText(line["subject"].toString() + "\n" + line["effect"].toString());
}

void ActionDialog::updateButton() {
    const bool hasWork =
        std::ranges::any_of(m_lines, [](const QJsonObject& line) { return line["state"] != "blocked"; });
    m_go->setEnabled(hasWork && m_unanswered == 0 && !m_typing.isActive() &&
                     (m_reason == nullptr || !m_reason->text().trimmed().isEmpty()));
}

} // namespace penstock
