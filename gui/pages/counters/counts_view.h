#pragma once

#include "gui/connection/session.h"
#include "gui/pages/counters/recent_windows.h"
#include "gui/widgets/choice_box.h"
#include "gui/widgets/record_list.h"

#include <QLabel>
#include <QLineEdit>

namespace penstock {

/// One counter's series, top keys and funnel, for the domain, key, metric and window that the user chooses.
class CountsView : public QWidget {
    Q_OBJECT

public:
    /// `beside` goes next to the funnel.
    CountsView(Session& session, QWidget* beside);

    /// Asks the store again. `counter` is an item of the API's list, and `now` that list's time.
    void showCounter(const QJsonObject& counter, const QDateTime& now);

private:
    /// One of the three answers, with the line that says why it is missing.
    struct Question {
        explicit Question(QWidget* shownIn);
        /// The view is hidden meanwhile, or it would say that there are no events.
        void showFailure(const QString& text) const;

        QWidget* view;
        QLabel* failure;
        QString pending; ///< The path that has been asked for and not answered.
        Latest latest;
    };

    void askAll();
    /// `show` gets an empty answer after a failure.
    void ask(Question& question, const QString& route, const QVariantMap& query,
             std::function<void(const QJsonObject&)> show);
    void showSeries(const QJsonObject& answer, const RecentWindows& windows, const QString& metric);
    static QList<Field> topFields();
    static QList<Field> funnelFields();

    Session& m_session;
    QString m_counter;
    QDateTime m_now;
    QLineEdit* m_domain;
    QLineEdit* m_key;
    /// As last entered, so that what is half typed is not asked for.
    QString m_chosenDomain;
    QString m_chosenKey;
    ChoiceBox* m_metric;
    ChoiceBox* m_window;
    QLabel* m_title;
    QLabel* m_totals;
    QLabel* m_topTitle;
    QLabel* m_topNote;
    Chart* m_series;
    RecordList* m_top;
    RecordList* m_funnel;
    Question m_seriesQuestion;
    Question m_topQuestion;
    Question m_funnelQuestion;
};

} // namespace penstock
