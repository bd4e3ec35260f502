#include "gui/pages/pipelines/log_view.h"

#include "gui/look/wording.h"
#include "gui/widgets/parts.h"

#include <QJsonArray>
#include <QKeySequence>
#include <QLocale>
#include <QObject>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextCursor>
#include <QTimer>
#include <QVBoxLayout>

#include <ranges>

namespace penstock {
namespace {

constexpr qint64 stretch = 128 << 10;

// Colour codes would show as noise, and one endless line would take seconds to lay out.
QString textOf(const QByteArray& bytes) {
    static const QRegularExpression codes("\x1b\\[[0-9;?]*[A-Za-z]|\r(?=\n)");
    static const QRegularExpression longLine("([^\n]{2000})(?=[^\n])");
    return QString::fromUtf8(bytes).remove(codes).replace('\r', '\n').replace(longLine, "\\1\n");
}

} // namespace

LogView::LogView(Session& session)
    : m_session(session),
      m_attempt(new QComboBox),
      m_search(new QLineEdit),
      m_note(label({}, "faint")),
      m_text(codeView()) {
    m_text->setObjectName("log");
    m_text->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_attempt->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_search->setObjectName("logSearch");
    m_search->setPlaceholderText(tr("Find upwards (Enter)"));
    m_search->setFixedWidth(200);
    m_earlier = addAction(tr("Earlier"), this, [this] { showFrom(m_offset - stretch); });
    m_later = addAction(tr("Later"), this, [this] { showFrom(m_offset + m_bytes.size()); });
    addAction({}, QKeySequence::Find, m_search, [this] { m_search->setFocus(); });
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 6, 0, 0);
    layout->addWidget(row({m_attempt, m_search, m_note, nullptr, button(m_earlier), button(m_later),
                           button(addAction(tr("End"), this, &LogView::showEnd))}));
    layout->addWidget(m_text, 1);

    connect(m_attempt, &QComboBox::activated, this, &LogView::showEnd);
    connect(m_search, &QLineEdit::textChanged, this, [this] { m_found.reset(); });
    connect(m_search, &QLineEdit::returnPressed, this, [this] { searchBefore(m_found.value_or(size())); });
}

void LogView::setTask(const QJsonObject& task) {
    const QJsonObject before = std::exchange(m_task, task);
    const auto attempts = objectsOf(task["history"]);
    const bool isOther = before["run"] != task["run"] || before["task"] != task["task"];
    const int chosen = m_attempt->currentIndex();
    const bool movesOn =
        isOther || (chosen == m_attempt->count() - 1 && attempts.size() != m_attempt->count());
    while (m_attempt->count() > attempts.size()) {
        m_attempt->removeItem(0);
    }
    for (const auto& [position, attempt] : std::views::enumerate(attempts)) {
        if (position == m_attempt->count()) {
            m_attempt->addItem({});
        }
        m_attempt->setItemText(
            static_cast<int>(position),
            tr("Attempt %1: %2")
                .arg(idText(attempt["attempt"]), stateText(attempt["outcome"].toString("running"))));
    }
    m_attempt->setVisible(!attempts.isEmpty());
    if (isOther) {
        m_text->clear();
    }
    if (movesOn) {
        m_attempt->setCurrentIndex(m_attempt->count() - 1);
        showEnd();
    } else {
        followEnd();
    }
    m_text->setPlaceholderText(size() > 0                  ? ""
                               : attempts.isEmpty()        ? tr("It has not been started.")
                               : task["has_logs"] == false ? tr("This run's logs are no longer kept.")
                                                           : tr("It has printed nothing."));
}

QString LogView::pathOf(const QStringList& more, QVariantMap query) const {
    query["attempt"] = m_attempt->currentIndex() + 1;
    return apiPath(
        QStringList{"runs", idText(m_task["run"]), "tasks", m_task["task"].toString(), "log"} + more, query);
}

qint64 LogView::size() const {
    return m_task["history"][m_attempt->currentIndex()]["log_bytes"].toInteger();
}

// Text that came while it was hidden could not be scrolled to its end.
void LogView::showEvent(QShowEvent* /*event*/) {
    if (m_isAtEnd) {
        QTimer::singleShot(0, m_text, &QPlainTextEdit::ensureCursorVisible);
    }
}

void LogView::showEnd() {
    m_found.reset();
    m_offset = 0;
    m_bytes.clear();
    m_isAtEnd = true;
    showFrom(size());
}

void LogView::showFrom(qint64 offset, std::optional<qint64> mark) {
    const bool isEnd = offset >= size() - stretch && !mark;
    offset = std::clamp<qint64>(offset, 0, std::max<qint64>(size() - stretch, 0));
    m_isReading = true;
    const auto take = [=, this](const Session::Answer& answer) {
        m_isReading = false;
        if (!answer) {
            m_note->setText(answer.error());
            return;
        }
        m_isAtEnd = isEnd;
        m_offset = offset;
        m_bytes = *answer;
        showBytes(isEnd);
        if (mark && *mark - offset <= m_bytes.size()) {
            QTextCursor cursor = m_text->textCursor();
            cursor.setPosition(static_cast<int>(textOf(m_bytes.first(*mark - offset)).size()));
            cursor.movePosition(QTextCursor::Right, QTextCursor::KeepAnchor,
                                static_cast<int>(m_search->text().size()));
            m_text->setTextCursor(cursor);
            m_text->centerCursor();
        }
    };
    if (QObject* context = m_reading.renew(); size() > 0) {
        m_session.call(pathOf({}, {{"offset", offset}, {"bytes", stretch}}), std::nullopt, context, take);
    } else {
        take({});
    }
}

void LogView::showBytes(bool followsEnd) {
    m_text->setPlainText(textOf(m_bytes));
    if (followsEnd) {
        m_text->moveCursor(QTextCursor::End);
        m_text->moveCursor(QTextCursor::StartOfBlock);
    }
    const auto sizeText = [](qint64 bytes) { return QLocale().formattedDataSize(bytes, 1); };
    m_note->setText(m_bytes.size() < size() ? tr("From %1 of %2").arg(sizeText(m_offset), sizeText(size()))
                                            : "");
    m_earlier->setEnabled(m_offset > 0);
    m_later->setEnabled(m_offset + m_bytes.size() < size());
}

// Someone who has scrolled up or selected text is reading, and is left in peace.
void LogView::followEnd() {
    const QScrollBar* bar = m_text->verticalScrollBar();
    const bool hasMore = m_offset + m_bytes.size() < size();
    m_later->setEnabled(hasMore);
    if (hasMore && m_isAtEnd && !m_isReading && bar->value() >= bar->maximum() - 1 &&
        !m_text->textCursor().hasSelection()) {
        showFrom(size());
    }
}

void LogView::searchBefore(qint64 offset) {
    if (m_search->text().isEmpty()) {
        return;
    }
    m_note->setText(tr("Searching…"));
    m_isReading = true;
    m_session.get(pathOf({"search"}, {{"text", m_search->text()}, {"before", offset}}), m_reading.renew(),
                  [this](const QJsonObject& answer) {
                      m_isReading = false;
                      if (answer["offset"].isDouble()) {
                          m_found = answer["offset"].toInteger();
                          showFrom(*m_found - stretch / 2, m_found);
                      } else if (answer["next"].isDouble()) {
                          searchBefore(answer["next"].toInteger());
                      } else {
                          m_note->setText(m_found ? tr("There is no earlier match")
                                                  : tr("Not found; case counts"));
                          m_found.reset();
                      }
                  });
}

} // namespace penstock
