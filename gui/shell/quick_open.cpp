#include "gui/shell/quick_open.h"

#include "gui/widgets/parts.h"

#include <QKeyEvent>
#include <QLineEdit>
#include <QModelIndex>
#include <QVBoxLayout>

#include <algorithm>

namespace penstock {

QuickOpen::QuickOpen(QWidget* parent, QList<QJsonObject> places)
    : QDialog(parent),
      m_places(std::move(places)),
      m_list(new RecordList("places", "name", tr("Nothing matches."),
                            {{{}, 0, entry("name")}, numberField({}, 12, entry("kind"))})) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Go to"));
    resize(520, 380);
    auto* search = new QLineEdit;
    search->setPlaceholderText(tr("A pipeline or a page"));
    m_list->setFocusPolicy(Qt::NoFocus);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(search);
    layout->addWidget(card({m_list}));
    connect(search, &QLineEdit::textChanged, this, &QuickOpen::filter);
    connect(m_list, &RecordList::recordClicked, this, &QuickOpen::pick);
    filter({});
}

void QuickOpen::filter(const QString& text) {
    const auto positionIn = [&](const QJsonObject& place) {
        return place["name"].toString().indexOf(text.trimmed(), 0, Qt::CaseInsensitive);
    };
    QList<QJsonObject> found = m_places;
    found.removeIf([&](const QJsonObject& place) { return positionIn(place) < 0; });
    std::ranges::stable_sort(found, {}, positionIn);
    m_list->setRecords(found);
    m_list->choose(found.value(0).value("name"));
}

void QuickOpen::pick(const QJsonObject& place) {
    accept();
    Q_EMIT picked(place);
}

void QuickOpen::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down) {
        const QModelIndex next = m_list->currentIndex().siblingAtRow(m_list->currentIndex().row() +
                                                                     (event->key() == Qt::Key_Up ? -1 : 1));
        m_list->setCurrentIndex(next.isValid() ? next : m_list->currentIndex());
    } else if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) &&
               !m_list->current().isEmpty()) {
        pick(m_list->current());
    } else {
        QDialog::keyPressEvent(event);
    }
}

} // namespace penstock
