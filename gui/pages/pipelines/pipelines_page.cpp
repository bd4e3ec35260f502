#include "gui/pages/pipelines/pipelines_page.h"

#include "gui/look/wording.h"

#include <QBoxLayout>
#include <QJsonArray>
#include <QJsonObject>
#include <QSizePolicy>
#include <QWidget>

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

Status statusOfPipeline(const QJsonObject& pipeline) {
    return !pipeline["problems"].toArray().isEmpty() ? Status::Error
           : pipeline["paused"].toBool()             ? Status::Paused
                                                     : statusOf(pipeline["last_run"]["state"]);
}

QList<Status> stripOf(const QJsonObject& pipeline) {
    constexpr qsizetype length = 7;
    QList<Status> strip;
    while (strip.size() < length) {
        strip.append(statusOf(pipeline["recent"][strip.size()]));
    }
    return strip;
}

} // namespace

PipelinesPage::PipelinesPage(Session& session, const PipelineDirectory& directory)
    : Page(session, {}),
      m_directory(directory),
      m_search(new QLineEdit),
      m_list(new RecordList("pipelines", "pipeline",
                            tr("No pipeline matches. Each is a file in the project's pipelines folder."),
                            {{{}, 0, entry("pipeline"), statusOfPipeline, stripOf}})),
      m_title(label({}, "headline")),
      m_facts(paragraph("faint")),
      m_runs(new RunsView(session)) {
    m_search->setPlaceholderText(tr("Search by name or state"));
    m_search->setClearButtonEnabled(true);
    m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    const auto any = [this] { return !m_list->chosen().isEmpty(); };
    m_pause = addOperation(tr("Pause…"), any, [this] {
        operations().setPaused(chosenNames(), !m_list->current()["paused"].toBool());
    });
    QAction* backfill = addOperation(
        tr("Backfill…"), any, [this] { operations().backfill(chosenNames()); }, Qt::CTRL | Qt::Key_B);
    QAction* trigger = addOperation(
        tr("Trigger…"), any,
        [this] {
            m_runs->expectRun();
            operations().trigger(chosenNames());
        },
        Qt::CTRL | Qt::Key_T);
    QWidget* header = row({m_title, button(m_pause), button(backfill), button(trigger)});
    static_cast<QBoxLayout*>(header->layout())->setStretch(0, 1);
    setContents(splitter("pipelines", Qt::Horizontal,
                         {{card({m_search, m_list}), 23}, {column({header, m_facts, m_runs}), 77}}));

    connect(&directory, &PipelineDirectory::changed, this, &Page::refreshSoon);
    connect(m_search, &QLineEdit::textChanged, this, [this] { list(false); });
    connect(m_list, &RecordList::chosenChanged, this, &PipelinesPage::showChosen);
}

void PipelinesPage::showPlace(const RunPlace& place) {
    m_search->clear();
    m_shown = place.pipeline;
    m_list->clearSelection();
    refresh();
    m_runs->showPlace(place);
}

void PipelinesPage::refresh() {
    list(true);
}

// Only the user moves on from the pipeline that is shown, also when it leaves the search or the project.
void PipelinesPage::list(bool keepsShown) {
    const QStringList words = m_search->text().split(' ', Qt::SkipEmptyParts);
    QList<QJsonObject> found;
    for (const QJsonObject& pipeline : m_directory.pipelines()) {
        const QString text =
            words.isEmpty() ? ""
                            : pipeline["pipeline"].toString() + " " + stateText(statusOfPipeline(pipeline));
        if ((keepsShown && pipeline["pipeline"] == m_shown) ||
            std::ranges::all_of(
                words, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); })) {
            found.append(pipeline);
        }
    }
    m_list->setRecords(found);
    if (m_list->chosen().isEmpty() && !m_list->choose(m_shown) && (m_shown.isEmpty() || !keepsShown)) {
        const auto failed = std::ranges::find(found, Status::Failed, statusOfPipeline);
        m_list->choose((failed != found.end() ? *failed : found.value(0)).value("pipeline"));
    }
    showChosen();
}

void PipelinesPage::showChosen() {
    const QStringList names = chosenNames();
    if (names.size() == 1 && std::exchange(m_shown, names.first()) != names.first()) {
        m_runs->showPlace({m_shown});
    }
    const QJsonObject pipeline = m_directory.pipelines().value(m_shown);
    QStringList facts{pipeline["description"].toString(), pipeline["schedule"].toString(tr("No schedule"))};
    if (pipeline["paused"].toBool() || pipeline["next_slot"].isString()) {
        facts.append(pipeline["paused"].toBool() ? stateText(Status::Paused)
                                                 : tr("next at %1").arg(timeText(pipeline["next_slot"])));
    }
    facts.removeAll("");
    QString text = !pipeline.isEmpty() ? facts.join("  ·  ")
                   : m_shown.isEmpty() ? ""
                                       : tr("It is no longer in the project.");
    for (const QJsonObject& problem : objectsOf(pipeline["problems"]).mid(0, 3)) {
        text += QString("\n%1:%2: %3")
                    .arg(problem["file"].toString(), idText(problem["line"]), problem["message"].toString());
    }
    m_title->setText(names.size() > 1    ? tr("%1 pipelines").arg(names.size())
                     : m_shown.isEmpty() ? tr("Pipelines")
                                         : m_shown);
    m_facts->setText(names.size() > 1 ? tr("These buttons act on them all. Below is %1.").arg(m_shown)
                                      : text);
    m_pause->setText(m_list->current()["paused"].toBool() ? tr("Resume…") : tr("Pause…"));
    updateActions();
}

QStringList PipelinesPage::chosenNames() const {
    return m_list->chosen() | std::views::transform(entry("pipeline")) | std::ranges::to<QStringList>();
}

} // namespace penstock
