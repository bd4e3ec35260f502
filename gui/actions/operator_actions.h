#pragma once

#include "gui/actions/action_dialog.h"

#include <QCoreApplication>
#include <QJsonObject>
#include <QWidget>

#include <functional>

namespace penstock {

/// A run, or one task of it.
struct RunPlace {
    QString pipeline{};
    qint64 run = 0; ///< 0 for the pipeline's newest.
    QString task{};
};

/// Opens the dialog of each thing that an operator can do, for one subject or many.
class OperatorActions {
    Q_DECLARE_TR_FUNCTIONS(OperatorActions)

public:
    OperatorActions(Session& session, QWidget* parent) : m_session(session), m_parent(parent) {}

    void trigger(const QStringList& pipelines) const;
    void backfill(const QStringList& pipelines) const;
    void setPaused(const QStringList& pipelines, bool isPaused) const;

    /// From the tasks given, or else from what failed. A failed gate has its table built again.
    void retry(const QList<RunPlace>& places) const;
    void cancel(const QList<RunPlace>& places) const;
    void mark(const QList<RunPlace>& places) const;

    /// `mark` is `incident`, `level` or `none`. Each day has its `pipeline`, `task` and `date`.
    void markDays(const QList<QJsonObject>& days, const QString& mark) const;

    void acknowledge(const QList<QJsonObject>& alerts) const;
    void resolve(const QList<QJsonObject>& alerts) const;
    void silence(const QList<QJsonObject>& alerts) const;
    void endSilences(const QList<QJsonObject>& silences) const;
    void testChannels(const QList<QJsonObject>& channels) const;

private:
    using Body = std::function<QJsonObject()>;
    /// Asks for the first pipeline's parameters and the guards, and gives them as part of a body.
    void withRunSettings(const QString& verb, const QStringList& pipelines,
                         const std::function<void(ActionDialog&, Body)>& go) const;
    static Body addGuards(ActionDialog& dialog);
    static QString tasksIn(const QJsonObject& answer);
    static QString subjectOf(const RunPlace& place);
    void confirm(const QString& verb, const QList<Step>& steps) const;

    Session& m_session;
    QWidget* m_parent;
};

} // namespace penstock
