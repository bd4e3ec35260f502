#pragma once

#include "gui/connection/session.h"
#include "gui/widgets/record_list.h"

#include <QComboBox>
#include <QDialog>
#include <QFormLayout>
#include <QJsonObject>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSet>
#include <QTimer>
#include <QWidget>

#include <functional>

namespace penstock {

/// One request of an action.
struct Step {
    QString subject;
    QString path;
    QJsonObject body{};
    QString effect{};
    /// If set, the request is first made as a dry run, and this gives its effect from the answer.
    std::function<QString(const QJsonObject&)> describe{};
    QByteArray method{};
};

/// Shows what an action will affect, and then carries it out. Steps that fail stay listed with their reasons,
/// and can be tried again without repeating the others.
class ActionDialog : public QDialog {
    Q_OBJECT

public:
    /// It deletes itself when it is closed. `verb` is the text of its button.
    ActionDialog(Session& session, QWidget* parent, const QString& verb);

    // Each asks for one value, and has the steps planned again when that changes.
    QLineEdit* addText(const QString& title, const QString& text = {}, const QString& hint = {});
    /// Pairs of a text and its value, which is then `currentData`.
    QComboBox* addChoice(const QString& title, const QList<std::pair<QString, QString>>& choices);
    /// The action waits until it is filled in.
    QLineEdit* addReason();

    void start(std::function<QList<Step>()> plan);

private:
    void replan();
    void perform(qsizetype position);
    void note(qsizetype position, const QString& state, const QString& effect);
    void showLines();
    void showInFull();
    void updateButton();

    Session& m_session;
    std::function<QList<Step>()> m_plan;
    QList<Step> m_steps;
    QList<QJsonObject> m_lines;
    QWidget* m_inputs;
    QFormLayout* m_form;
    RecordList* m_list;
    QPlainTextEdit* m_inFull;
    QPushButton* m_go;
    QLineEdit* m_reason = nullptr;
    QSet<QString> m_done; ///< Subjects, so that planning again repeats none.
    QTimer m_typing;
    Latest m_previews;
    qsizetype m_unanswered = 0;
};

} // namespace penstock
