#include "gui/actions/operator_actions.h"

#include "gui/look/wording.h"

#include <QComboBox>
#include <QDate>
#include <QHash>
#include <QJsonArray>
#include <QLineEdit>
#include <QMap>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

template <typename Item, typename Make>
QList<Step> stepsFor(const QList<Item>& items, const Make& make) {
    return items | std::views::transform(make) | std::ranges::to<QList<Step>>();
}

QList<RunPlace> oneForEachRun(QList<RunPlace> places) {
    QHash<qint64, bool> seen;
    places.removeIf([&](const RunPlace& place) { return std::exchange(seen[place.run], true); });
    return places;
}

} // namespace

QString OperatorActions::tasksIn(const QJsonObject& answer) {
    constexpr qsizetype mostNamed = 200;
    const QStringList tasks = answer["tasks"].toVariant().toStringList();
    return tasks.isEmpty() ? tr("no task")
           : tasks.size() > mostNamed
               ? tr("%1 tasks: %2, …").arg(tasks.size()).arg(tasks.first(mostNamed).join(", "))
               : tasks.join(", ");
}

QString OperatorActions::subjectOf(const RunPlace& place) {
    return tr("%1, run %2").arg(place.pipeline, QString::number(place.run));
}

void OperatorActions::confirm(const QString& verb, const QList<Step>& steps) const {
    (new ActionDialog(m_session, m_parent, verb))->start([steps] { return steps; });
}

OperatorActions::Body OperatorActions::addGuards(ActionDialog& dialog) {
    const QComboBox* guard = dialog.addChoice(tr("Allow"), {{tr("Nothing unusual"), ""},
                                                            {tr("An empty source"), "empty"},
                                                            {tr("Deleting more than max_delete"), "deletes"},
                                                            {tr("Overwriting a later date"), "older"},
                                                            {tr("A date in the future"), "future"}});
    return [guard] {
        return guard->currentIndex() > 0 ? QJsonObject{{"allow", QJsonArray{guard->currentData().toString()}}}
                                         : QJsonObject();
    };
}

void OperatorActions::withRunSettings(const QString& verb, const QStringList& pipelines,
                                      const std::function<void(ActionDialog&, Body)>& go) const {
    m_session.get(
        apiPath({"pipelines", pipelines.first()}), m_parent, [*this, verb, go](const QJsonObject& pipeline) {
            auto* dialog = new ActionDialog(m_session, m_parent, verb);
            QMap<QString, QLineEdit*> params;
            for (const QString& name : pipeline["params"].toObject().keys()) {
                params[name] =
                    dialog->addText(name, {}, pipeline["params"][name].toString(tr("Needs a value")));
            }
            go(*dialog, [params, guards = addGuards(*dialog)] {
                QJsonObject given;
                for (const auto& [name, edit] : params.asKeyValueRange()) {
                    if (!edit->text().isEmpty()) {
                        given[name] = edit->text();
                    }
                }
                QJsonObject body = guards();
                body["params"] = given;
                return body;
            });
        });
}

void OperatorActions::trigger(const QStringList& pipelines) const {
    withRunSettings(tr("Trigger"), pipelines, [pipelines](ActionDialog& dialog, const Body& settings) {
        const QLineEdit* date = dialog.addText(tr("Date"), {}, tr("YYYY-MM-DD; by default today's run"));
        dialog.start([=] {
            QJsonObject body = settings();
            if (!date->text().isEmpty()) {
                body["date"] = date->text().trimmed();
            }
            return stepsFor(pipelines, [&](const QString& name) {
                return Step{
                    name, apiPath({"pipelines", name, "runs"}), body, {}, [](const QJsonObject& answer) {
                        return tr("A new run for %1: %2").arg(answer["date"].toString(), tasksIn(answer));
                    }};
            });
        });
    });
}

void OperatorActions::backfill(const QStringList& pipelines) const {
    const int offset =
        QDateTime::fromString(m_session.status()["time"].toString(), Qt::ISODateWithMs).offsetFromUtc();
    const QDate today = QDateTime::currentDateTimeUtc().addSecs(offset).date();
    withRunSettings(
        tr("Backfill"), pipelines, [pipelines, today](ActionDialog& dialog, const Body& settings) {
            const QLineEdit* from = dialog.addText(tr("From"), today.addDays(-7).toString(Qt::ISODate));
            const QLineEdit* to = dialog.addText(tr("To"), today.addDays(-1).toString(Qt::ISODate));
            const QComboBox* only = dialog.addChoice(tr("Dates"), {{tr("Missing or failed"), "unsuccessful"},
                                                                   {tr("Missing"), "missing"},
                                                                   {tr("Failed"), "failed"},
                                                                   {tr("All"), "all"}});
            dialog.start([=] {
                QJsonObject body = settings();
                body["from"] = from->text().trimmed();
                body["to"] = to->text().trimmed();
                body["only"] = only->currentData().toString();
                return stepsFor(pipelines, [&](const QString& name) {
                    return Step{name,
                                apiPath({"pipelines", name, "backfills"}),
                                body,
                                {},
                                [](const QJsonObject& answer) {
                                    const auto runs = objectsOf(answer["runs"]);
                                    return runs.isEmpty() ? tr("No date needs a run")
                                                          : tr("New runs: %1, from %2 to %3")
                                                                .arg(runs.size())
                                                                .arg(runs.first()["date"].toString(),
                                                                     runs.last()["date"].toString());
                                }};
                });
            });
        });
}

void OperatorActions::setPaused(const QStringList& pipelines, bool isPaused) const {
    confirm(isPaused ? tr("Pause") : tr("Resume"), stepsFor(pipelines, [&](const QString& name) {
                return Step{name,
                            apiPath({"pipelines", name, isPaused ? "pause" : "resume"}),
                            {},
                            isPaused
                                ? tr("Its slots get no runs until it is resumed; runs under way go on")
                                : tr("It follows its schedule from now; the slots meanwhile are skipped")};
            }));
}

void OperatorActions::retry(const QList<RunPlace>& places) const {
    auto* dialog = new ActionDialog(m_session, m_parent, tr("Retry"));
    QList<std::pair<QString, QString>> starts{{tr("What failed"), ""}};
    if (std::ranges::any_of(places, [](const RunPlace& place) { return !place.task.isEmpty(); })) {
        starts.prepend({places.size() == 1 ? tr("%1 and all after it").arg(places.first().task)
                                           : tr("The chosen tasks and all after them"),
                        "task"});
    }
    const QComboBox* start = dialog->addChoice(tr("Run again"), starts);
    dialog->start([=, guards = addGuards(*dialog)] {
        return stepsFor(oneForEachRun(places), [&](const RunPlace& place) {
            QJsonObject body = guards();
            QStringList tasks;
            for (const RunPlace& other : places) {
                if (other.run == place.run && !other.task.isEmpty() && start->currentData() == "task") {
                    tasks.append(other.task);
                }
            }
            body["from"] = QJsonArray::fromStringList(tasks);
            body["rebuild"] = true;
            return Step{subjectOf(place),
                        apiPath({"runs", QString::number(place.run), "retry"}),
                        body,
                        {},
                        [](const QJsonObject& answer) {
                            return tr("For %1, runs %2").arg(answer["date"].toString(), tasksIn(answer));
                        }};
        });
    });
}

void OperatorActions::cancel(const QList<RunPlace>& places) const {
    confirm(tr("Cancel runs"), stepsFor(oneForEachRun(places), [](const RunPlace& place) {
                return Step{subjectOf(place),
                            apiPath({"runs", QString::number(place.run), "cancel"}),
                            {},
                            {},
                            [](const QJsonObject& answer) {
                                return tr("For %1, stops %2").arg(answer["date"].toString(), tasksIn(answer));
                            }};
            }));
}

void OperatorActions::mark(const QList<RunPlace>& places) const {
    auto* dialog = new ActionDialog(m_session, m_parent, tr("Mark"));
    const QComboBox* state = dialog->addChoice(tr("As"), {{stateText(Status::Succeeded), "succeeded"},
                                                          {stateText(Status::Skipped), "skipped"},
                                                          {stateText(Status::Failed), "failed"}});
    const QLineEdit* reason = dialog->addReason();
    dialog->start([=] {
        return stepsFor(places, [&](const RunPlace& place) {
            return Step{
                place.task + ": " + subjectOf(place),
                apiPath({"runs", QString::number(place.run), "tasks", place.task, "mark"}),
                {{"state", state->currentData().toString()},
                 {"reason", reason->text().isEmpty() ? " " : reason->text()}},
                {},
                [](const QJsonObject& answer) { return tr("Then left to run: %1").arg(tasksIn(answer)); }};
        });
    });
}

void OperatorActions::markDays(const QList<QJsonObject>& days, const QString& mark) const {
    const QMap<QString, std::pair<QString, QString>> words{
        {"incident", {tr("Mark as an incident"), tr("It is left out of what later dates are compared with")}},
        {"level", {tr("Accept the level"), tr("The values that broke a rule become the new normal")}},
        {"none", {tr("Unmark"), tr("It counts by its verdict again")}}};
    auto* dialog = new ActionDialog(m_session, m_parent, words[mark].first);
    const QLineEdit* reason = mark != "none" ? dialog->addReason() : nullptr;
    dialog->start([=] {
        return stepsFor(days, [&](const QJsonObject& day) {
            return Step{
                day["date"].toString() + " " + day["table"].toString(),
                apiPath({"pipelines", day["pipeline"].toString(), "checks", day["task"].toString(), "marks"}),
                {{"date", day["date"]}, {"mark", mark}, {"reason", reason != nullptr ? reason->text() : ""}},
                words[mark].second};
        });
    });
}

void OperatorActions::acknowledge(const QList<QJsonObject>& alerts) const {
    confirm(tr("Acknowledge"), stepsFor(alerts, [](const QJsonObject& alert) {
                return Step{alert["summary"].toString(),
                            apiPath({"alerts", idText(alert["id"]), "ack"}),
                            {},
                            tr("It is no longer repeated or escalated")};
            }));
}

void OperatorActions::resolve(const QList<QJsonObject>& alerts) const {
    confirm(tr("Close alerts"), stepsFor(alerts, [](const QJsonObject& alert) {
                return Step{alert["summary"].toString(),
                            apiPath({"alerts", idText(alert["id"]), "resolve"}),
                            {},
                            tr("It counts as resolved, although nothing is repaired")};
            }));
}

void OperatorActions::silence(const QList<QJsonObject>& alerts) const {
    auto* dialog = new ActionDialog(m_session, m_parent, tr("Silence"));
    const QComboBox* reach = dialog->addChoice(
        tr("Reach"), {{tr("Just these alerts"), "alert"}, {tr("All of their pipelines"), "pipeline"}});
    const QLineEdit* length = dialog->addText(tr("For"), "2h");
    const QLineEdit* reason = dialog->addReason();
    dialog->start([=] {
        QMap<QString, Step> steps;
        for (const QJsonObject& alert : alerts) {
            QJsonObject match = alert["labels"].toObject();
            if (reach->currentData() == "pipeline" && match.contains("pipeline")) {
                match = {{"pipeline", match.value("pipeline")}};
            }
            steps[matchText(match)] = {
                matchText(match),
                apiPath({"silences"}),
                {{"match", match}, {"for", length->text().trimmed()}, {"reason", reason->text()}},
                tr("Nothing that matches is sent for %1").arg(length->text())};
        }
        return steps.values();
    });
}

void OperatorActions::endSilences(const QList<QJsonObject>& silences) const {
    confirm(tr("End silences"), stepsFor(silences, [](const QJsonObject& silence) {
                return Step{matchText(silence["match"].toObject()),
                            apiPath({"silences", idText(silence["id"])}),
                            {},
                            tr("What matches and is firing is sent"),
                            {},
                            "DELETE"};
            }));
}

void OperatorActions::testChannels(const QList<QJsonObject>& channels) const {
    confirm(tr("Send a test"), stepsFor(channels, [](const QJsonObject& channel) {
                return Step{channel["channel"].toString(),
                            apiPath({"channels", channel["channel"].toString(), "test"}),
                            {},
                            tr("Its recipients get a test message")};
            }));
}

} // namespace penstock
