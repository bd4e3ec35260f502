#include "gui/pages/pipelines/graph_view.h"

#include "gui/connection/session.h"
#include "gui/look/theme.h"
#include "gui/look/wording.h"
#include "gui/widgets/parts.h"

#include <QJsonArray>
#include <QKeySequence>
#include <QMouseEvent>
#include <QPainterPath>
#include <QPen>
#include <QSizeF>
#include <QVBoxLayout>
#include <QWheelEvent>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace penstock {
namespace {

constexpr QSizeF boxSize(164, 42);
constexpr QSizeF pitch(220, 54);

QRectF boxAt(QPointF place) {
    return {QPointF(place.x() * pitch.width(), place.y() * pitch.height() - boxSize.height() / 2), boxSize};
}

} // namespace

GraphView::GraphView() {
    setObjectName("graph");
    setMouseTracking(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 6, 0, 0);
    layout->addStretch();
    layout->addWidget(row({label(tr("The thick line is the critical path."), "faint"), nullptr,
                           button(addAction("−", QKeySequence::ZoomOut, this, [this] { zoom(1 / 1.3); })),
                           button(addAction("+", QKeySequence::ZoomIn, this, [this] { zoom(1.3); })),
                           button(addAction(tr("Fit"), Qt::CTRL | Qt::Key_0, this, &GraphView::fit))}));
}

void GraphView::setTasks(const QList<QJsonObject>& tasks) {
    Needs needs;
    std::vector<double> durations;
    m_tasks.clear();
    for (const QJsonObject& task : tasks) {
        needs.emplace_back(std::from_range,
                           task["needs"].toArray() |
                               std::views::transform([](const auto& need) { return need.toInt(); }));
        const auto attempts = objectsOf(task["attempts"]);
        const QJsonObject last = attempts.value(attempts.size() - 1);
        const double taken = secondsTaken(last).value_or(0);
        durations.push_back(last.contains("ended") ? taken
                                                   : std::max(taken, task["usual_seconds"].toDouble()));
        m_tasks.push_back({task["task"].toString(), task["kind"].toString() + "  " + takenText(last),
                           statusOf(task["state"])});
    }
    for (const auto path = criticalPath(needs, durations);
         const auto [need, task] : path | std::views::pairwise) {
        m_tasks[task].criticalNeed = need;
    }
    if (needs != m_needs) {
        m_needs = std::move(needs);
        m_layout = layOut(m_needs);
        fitReadably();
    }
    update();
}

void GraphView::setChosen(const QString& task) {
    m_chosen = task;
    update();
}

void GraphView::fit() {
    QRectF all;
    for (const QPointF& place : m_layout.places) {
        all |= boxAt(place);
    }
    const QRectF room = rect().adjusted(16, 12, -16, -44);
    const double scale =
        all.isEmpty()
            ? 1
            : std::clamp(std::min(room.width() / all.width(), room.height() / all.height()), 0.002, 1.0);
    const QPointF shift = room.center() - all.center() * scale;
    m_view = QTransform(scale, 0, 0, scale, shift.x(), shift.y());
    m_isFitted = true;
    update();
}

// A graph that is only a little too large keeps its names readable, around the chosen task.
void GraphView::fitReadably() {
    constexpr double leastScale = 0.75;
    fit();
    if (m_view.m11() < leastScale && m_view.m11() > leastScale / 2) {
        const auto chosen = std::ranges::find(m_tasks, m_chosen, &Task::name);
        const QPointF anchor =
            boxAt(m_layout.places[chosen != m_tasks.end() ? chosen - m_tasks.begin() : 0]).center();
        zoomAt(leastScale / m_view.m11(), m_view.map(anchor));
        m_isFitted = true;
    }
}

void GraphView::zoom(double factor) {
    zoomAt(factor, rect().center());
}

void GraphView::zoomAt(double factor, QPointF point) {
    factor = std::clamp(m_view.m11() * factor, 0.002, 2.5) / m_view.m11();
    m_view *= QTransform(factor, 0, 0, factor, point.x() * (1 - factor), point.y() * (1 - factor));
    m_isFitted = false;
    update();
}

void GraphView::paintEvent(QPaintEvent* /*event*/) {
    if (m_tasks.empty()) {
        paintAdvice(this, tr("The graph shows once the pipeline has a run."));
        return;
    }
    QPainter painter(this);
    painter.setTransform(m_view);
    painter.setRenderHint(QPainter::Antialiasing, m_view.m11() > 0.3);
    const QRectF inSight = m_view.inverted().mapRect(QRectF(rect()));
    paintEdges(painter, inSight);
    for (int task = 0; task < std::ssize(m_tasks); ++task) {
        if (inSight.intersects(boxAt(m_layout.places[task]))) {
            paintTask(painter, task);
        }
    }
}

void GraphView::paintEdges(QPainter& painter, const QRectF& inSight) const {
    for (const bool isCritical : {false, true}) {
        QPen pen(isCritical ? theme().accent : faded(theme().faint, 0.55F), isCritical ? 3 : 1);
        pen.setCosmetic(true);
        for (const auto& [from, to, via] : m_layout.edges) {
            const QRectF start = boxAt(m_layout.places[from]);
            const QRectF end = boxAt(m_layout.places[to]);
            if ((m_tasks[to].criticalNeed == from) != isCritical || start.right() > inSight.right() ||
                end.left() < inSight.left()) {
                continue;
            }
            QPainterPath path({start.right(), start.center().y()});
            const auto curveTo = [&](const QRectF& box) {
                const QPointF here = path.currentPosition();
                const double middle = (here.x() + box.left()) / 2;
                path.cubicTo(middle, here.y(), middle, box.center().y(), box.left(), box.center().y());
            };
            for (const QPointF& place : via) {
                curveTo(boxAt(place));
                path.lineTo(boxAt(place).right(), boxAt(place).center().y());
            }
            curveTo(end);
            painter.strokePath(path, pen);
        }
    }
}

void GraphView::paintTask(QPainter& painter, int position) const {
    const Task& task = m_tasks[position];
    const QRectF box = boxAt(m_layout.places[position]);
    if (m_view.m11() < 0.3) {
        painter.fillRect(box, colourOf(task.status));
        return;
    }
    const bool isChosen = task.name == m_chosen;
    painter.setPen(QPen(isChosen ? theme().accent : theme().border, isChosen ? 2 : 1));
    painter.setBrush(isChosen ? theme().selection : theme().window);
    painter.drawRoundedRect(box, 7, 7);
    painter.drawPixmap(QRectF(box.left() + 9, box.center().y() - 11, 22, 22).toRect(),
                       badge(task.status, 22, std::ceil(devicePixelRatioF() * m_view.m11())));
    const QRectF words = box.adjusted(39, 4, -5, -4);
    painter.setPen(theme().text);
    painter.drawText(words, Qt::AlignTop,
                     fontMetrics().elidedText(task.name, Qt::ElideMiddle, static_cast<int>(words.width())));
    painter.setPen(theme().faint);
    painter.drawText(words, Qt::AlignBottom, task.note);
}

int GraphView::taskAt(QPointF point) const {
    const auto found =
        std::ranges::find_if(m_layout.places, [inGraph = m_view.inverted().map(point)](QPointF place) {
            return boxAt(place).contains(inGraph);
        });
    return found != m_layout.places.end() ? static_cast<int>(found - m_layout.places.begin()) : -1;
}

void GraphView::resizeEvent(QResizeEvent* /*event*/) {
    if (m_isFitted) {
        fitReadably();
    }
}

void GraphView::wheelEvent(QWheelEvent* event) {
    zoomAt(std::pow(1.0015, event->angleDelta().y()), event->position());
}

void GraphView::mousePressEvent(QMouseEvent* event) {
    m_grabbed = event->position();
    if (const int task = taskAt(m_grabbed); task >= 0) {
        Q_EMIT taskClicked(QString(m_tasks[task].name));
    }
}

void GraphView::mouseMoveEvent(QMouseEvent* event) {
    const int task = taskAt(event->position());
    setToolTip(task >= 0 ? plainTip(m_tasks[task].name + "\n" + stateText(m_tasks[task].status)) : "");
    if (event->buttons() != Qt::NoButton) {
        const QPointF moved = event->position() - m_grabbed;
        m_grabbed = event->position();
        m_view *= QTransform::fromTranslate(moved.x(), moved.y());
        m_isFitted = false;
        update();
    }
}

} // namespace penstock
