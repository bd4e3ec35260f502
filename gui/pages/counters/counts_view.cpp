#include "gui/pages/counters/counts_view.h"

#include "gui/look/wording.h"
#include "gui/widgets/parts.h"

#include <QJsonDocument>
#include <QVBoxLayout>

namespace penstock {
namespace {

QLineEdit* filterBox(const char* name, const QString& title, const QString& placeholder) {
    auto* box = new QLineEdit;
    box->setObjectName(name);
    box->setAccessibleName(title);
    box->setPlaceholderText(placeholder);
    box->setClearButtonEnabled(true);
    // With a Chinese font, the usual height would cut off underscores.
    box->setMinimumHeight(30);
    return box;
}

// Each gets its `share` of the largest count.
QList<QJsonObject> ranked(const QJsonValue& items) {
    auto records = objectsOf(items);
    double largest = 1;
    for (const QJsonObject& record : records) {
        largest = std::max(largest, record["count"].toDouble());
    }
    for (QJsonObject& record : records) {
        record["share"] = record["count"].toDouble() / largest;
    }
    return records;
}

QString countOf(const QJsonObject& record) {
    return numberText(record["count"].toDouble());
}

Field shareBar(int width) {
    return {.title = "", .width = width, .bars = [](const QJsonObject& record) {
                return QList<Bar>{{0, 1, Status::None}, {0, record["share"].toDouble(), Status::Running}};
            }};
}

Field::Of<QString> percentIn(const QString& key) {
    return [key](const QJsonObject& step) {
        return step[key].isDouble() ? QString::number(100 * step[key].toDouble(), 'f', 1) + "%" : "";
    };
}

void showIfAny(QLabel* line, const QString& text) {
    line->setText(text.left(400));
    line->setVisible(!text.isEmpty());
}

} // namespace

CountsView::Question::Question(QWidget* shownIn) : view(shownIn), failure(paragraph("trouble")) {
    QSizePolicy policy = view->sizePolicy();
    policy.setRetainSizeWhenHidden(true);
    view->setSizePolicy(policy);
    failure->hide();
}

void CountsView::Question::showFailure(const QString& text) const {
    showIfAny(failure, text);
    view->setVisible(text.isEmpty());
}

QList<Field> CountsView::topFields() {
    return {{tr("Key"), 0, entry("key")}, numberField(tr("Events"), 11, countOf), shareBar(8)};
}

QList<Field> CountsView::funnelFields() {
    return {{tr("Step"), 12, entry("metric")},
            numberField(tr("Events"), 11, countOf),
            numberField(tr("Of previous"), 11, percentIn("rate")),
            numberField(tr("Of first"), 8, percentIn("overall")),
            shareBar(0)};
}

CountsView::CountsView(Session& session, QWidget* beside)
    : m_session(session),
      m_domain(filterBox("domain", tr("Domain"), tr("All domains"))),
      m_key(filterBox("key", tr("Key"), tr("All keys: type one, or click one in the list"))),
      m_metric(new ChoiceBox("metric", tr("Metric"))),
      m_window(new ChoiceBox("window", tr("Window"))),
      m_title(paragraph("heading")),
      m_totals(paragraph("faint")),
      m_topTitle(paragraph("heading")),
      m_topNote(label({}, "faint")),
      m_series(new Chart(tr("No such events in this time."))),
      m_top(new RecordList("top", "key", tr("No key to list."), topFields())),
      m_funnel(new RecordList("funnel", "metric", tr("No such events in this time."), funnelFields())),
      m_seriesQuestion(m_series),
      m_topQuestion(m_top),
      m_funnelQuestion(m_funnel) {
    m_domain->setMaximumWidth(220);
    m_top->setSelectionMode(QAbstractItemView::SingleSelection);
    m_funnel->setSelectionMode(QAbstractItemView::NoSelection);
    QWidget* topHead = row({m_topTitle, m_topNote});
    static_cast<QBoxLayout*>(topHead->layout())->setStretch(0, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(column(
        {row({m_domain, m_key, m_metric, m_window}),
         splitter("counts", Qt::Vertical,
                  {{splitter("countsAbove", Qt::Horizontal,
                             {{card({m_title, m_totals, m_seriesQuestion.failure, m_series}), 3},
                              {card({topHead, m_topQuestion.failure, m_top}), 2}}),
                    2},
                   {splitter("countsBelow", Qt::Horizontal,
                             {{card({label(tr("Funnel"), "heading"), m_funnelQuestion.failure, m_funnel}), 1},
                              {beside, 1}}),
                    1}})}));

    for (const auto& [box, chosen] : {std::pair{m_domain, &m_chosenDomain}, {m_key, &m_chosenKey}}) {
        const auto take = [this, box, chosen] {
            if (std::exchange(*chosen, box->text()) != box->text()) {
                askAll();
            }
        };
        connect(box, &QLineEdit::editingFinished, this, take);
        connect(box, &QLineEdit::textEdited, this,
                [take](const QString& text) { text.isEmpty() ? take() : void(); });
    }
    connect(m_metric, &QComboBox::activated, this, &CountsView::askAll);
    connect(m_window, &QComboBox::activated, this, &CountsView::askAll);
    connect(m_top, &RecordList::recordClicked, this, [this](const QJsonObject& item) {
        m_key->setText(m_chosenKey = item["key"].toString());
        askAll();
    });
}

void CountsView::showCounter(const QJsonObject& counter, const QDateTime& now) {
    m_now = now;
    if (const QString name = counter["name"].toString(); std::exchange(m_counter, name) != name) {
        m_domain->setText(m_chosenDomain = "");
        m_key->setText(m_chosenKey = "");
    }
    const QStringList windows = counter["windows"].toVariant().toStringList();
    QStringList spans;
    for (const QString& window : windows) {
        spans.append(window == "minute" ? tr("Last hour, by minute")
                     : window == "hour" ? tr("Last 2 days, by hour")
                                        : tr("Last 60 days, by day"));
    }
    m_window->offer(windows, spans);
    m_metric->offer(counter["metrics"].toVariant().toStringList());
    askAll();
}

void CountsView::askAll() {
    const QString metric = m_metric->value();
    const QString domain = m_chosenDomain.trimmed();
    const RecentWindows windows(m_window->value(), m_now);
    QVariantMap range{{"window", m_window->value()}, {"from", windows.from()}};
    QVariantMap ranking{{"metric", metric}, {"limit", 50}};
    if (!domain.isEmpty()) {
        ranking["domain"] = domain;
    }
    const QString subject = m_chosenKey.isEmpty() ? domain : m_chosenKey;
    if (!subject.isEmpty()) {
        range[m_chosenKey.isEmpty() ? "domain" : "key"] = subject;
    }
    m_title->setText(subject.isEmpty() ? tr("All keys") : subject.left(200));
    m_topTitle->setText(domain.isEmpty() ? tr("Top keys") : tr("Top keys of %1").arg(domain.left(200)));

    ask(m_seriesQuestion, "counts", range,
        [=, this](const QJsonObject& answer) { showSeries(answer, windows, metric); });
    ask(m_topQuestion, "top", ranking, [this](const QJsonObject& answer) {
        m_top->setRecords(ranked(answer["top"]));
        m_topNote->setText(answer["exact"].toBool(true) ? tr("All time")
                                                        : tr("All time; some may be missing"));
        if (m_chosenKey.isEmpty()) {
            m_top->clearSelection();
        }
    });
    ask(m_funnelQuestion, "funnel", range,
        [this](const QJsonObject& answer) { m_funnel->setRecords(ranked(answer["steps"])); });
}

void CountsView::ask(Question& question, const QString& route, const QVariantMap& query,
                     std::function<void(const QJsonObject&)> show) {
    // Until its first event, a counter has no metric to ask about.
    if (m_metric->count() == 0 || !m_session.mayAct()) {
        question.latest.renew();
        question.pending.clear();
        question.showFailure(m_session.isOnline() && !m_session.mayAct() ? tr("A viewer cannot read counts.")
                                                                         : "");
        show({});
        return;
    }
    // A slow store would otherwise never be waited for. The metric is in no query but that of the top keys.
    const QString path = apiPath({"counters", m_counter, route}, query);
    if (const QString wanted = path + " " + m_metric->value();
        std::exchange(question.pending, wanted) == wanted) {
        return;
    }
    m_session.call(path, std::nullopt, question.latest.renew(),
                   [&question, show = std::move(show)](const Session::Answer& reply) {
                       const QJsonObject body = QJsonDocument::fromJson(reply.value_or("")).object();
                       question.pending.clear();
                       question.showFailure(reply ? body["error"].toString() : reply.error());
                       show(body["answer"].toObject());
                   });
}

void CountsView::showSeries(const QJsonObject& answer, const RecentWindows& windows, const QString& metric) {
    QStringList parts;
    if (!answer.isEmpty()) {
        parts.append(metric + " " + numberText(answer["totals"][metric].toDouble()));
    }
    const QJsonObject sums = answer["sums"].toObject();
    for (const QString& field : sums.keys()) {
        if (const double sum = sums[field][metric].toDouble(); sum != 0) {
            parts.append(field + " " + numberText(sum));
        }
    }
    if (answer["distinct"].isDouble()) {
        const QString users = numberText(answer["distinct"].toDouble());
        parts.append((answer["distinct_error"].toDouble() > 0
                          ? tr("about %1 distinct users, over all metrics")
                          : tr("%1 distinct users, over all metrics"))
                         .arg(users));
    }
    showIfAny(m_totals, parts.join("  ·  "));
    m_series->setData(windows.chartOf(answer["series"], metric));
}

} // namespace penstock
