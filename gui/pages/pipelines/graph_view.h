#pragma once

#include "gui/look/status.h"
#include "gui/pages/pipelines/graph_layout.h"

#include <QJsonObject>
#include <QMouseEvent>
#include <QPaintEvent>
#include <QPainter>
#include <QPointF>
#include <QRectF>
#include <QResizeEvent>
#include <QTransform>
#include <QWheelEvent>
#include <QWidget>

#include <vector>

namespace penstock {

/// A run's tasks in layers, with their states and the critical path. Dragging moves it, and the wheel zooms.
class GraphView : public QWidget {
    Q_OBJECT

public:
    GraphView();

    /// As a run's timeline lists them. They are laid out again only if their needs have changed.
    void setTasks(const QList<QJsonObject>& tasks);
    std::size_t taskCount() const { return m_tasks.size(); }
    void setChosen(const QString& task);
    void zoom(double factor);
    void fit();

Q_SIGNALS:
    void taskClicked(const QString& task);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    struct Task {
        QString name;
        QString note;
        Status status;
        int criticalNeed = -1;
    };
    void paintEdges(QPainter& painter, const QRectF& inSight) const;
    void paintTask(QPainter& painter, int position) const;
    void fitReadably();
    void zoomAt(double factor, QPointF point);
    int taskAt(QPointF point) const;

    std::vector<Task> m_tasks;
    Needs m_needs;
    GraphLayout m_layout;
    QString m_chosen;
    QTransform m_view;
    QPointF m_grabbed;
    bool m_isFitted = true;
};

} // namespace penstock
