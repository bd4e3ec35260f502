#include "monitor/raising/alert_book.h"

#include "core/model/alert_json.h"
#include "core/model/log.h"

namespace penstock {

Result<Alert> AlertBook::raise(Alert alert) {
    alert.summary = shortened(printable(validUtf8(alert.summary)), 500);
    alert.details = validUtf8(alert.details);
    // A run made ahead of its time must not stand in for the runs until then.
    if (alert.stamp && alert.stamp->slot > m_now) {
        alert.labels.try_emplace("date", formatDate(alert.stamp->date));
    }
    auto firing = TRY(m_state.alerts().firingLike(alert));
    if (!firing) {
        alert.started = alert.revised = m_now;
        TRY(save(alert));
        log::info("alert {}: {}", alert.id, alert.summary);
        return alert;
    }

    const bool areDated = alert.stamp && firing->stamp;
    if (areDated &&
        std::tie(alert.stamp->date, alert.stamp->slot) < std::tie(firing->stamp->date, firing->stamp->slot)) {
        return std::move(*firing);
    }
    const bool isNews =
        (areDated && alert.stamp->date > firing->stamp->date) || (firing->cause != 0 && alert.cause == 0);
    alert.id = firing->id;
    alert.started = firing->started;
    alert.revision = firing->revision + (isNews ? 1 : 0);
    alert.revised = isNews ? m_now : firing->revised;
    if (!isNews) {
        alert.acknowledged = firing->acknowledged;
        alert.acknowledger = firing->acknowledger;
    }
    if (toJson(alert) != toJson(*firing)) {
        TRY(save(alert));
    }
    return alert;
}

Result<void> AlertBook::resolve(Alert alert, std::string resolution) {
    // It may have changed since the caller read it.
    alert = TRY(m_state.alerts().find(alert.id));
    if (alert.ended) {
        return {};
    }
    alert.ended = m_now;
    alert.resolution = std::move(resolution);
    TRY(save(alert));
    log::info("alert {} is resolved: {}", alert.id, printable(alert.resolution));
    for (Alert& quiet : TRY(m_state.alerts().firingBecauseOf(alert.id))) {
        if (quiet.kind() == AlertKind::DeadlineAtRisk) {
            TRY(resolve(std::move(quiet), alert.resolution));
            continue;
        }
        quiet.cause = 0;
        quiet.revised = m_now;
        ++quiet.revision;
        TRY(save(quiet));
    }
    return {};
}

Result<void> AlertBook::resolveLike(const Alert& alert, std::string resolution) {
    auto firing = TRY(m_state.alerts().firingLike(alert));
    return firing ? resolve(std::move(*firing), std::move(resolution)) : Result<void>();
}

Result<void> AlertBook::acknowledge(Alert alert, std::string who) {
    alert.acknowledged = m_now;
    alert.acknowledger = std::move(who);
    return save(alert);
}

Result<void> AlertBook::keepQuiet(Alert alert, std::int64_t cause) {
    return std::exchange(alert.cause, cause) != cause ? save(alert) : Result<void>();
}

Result<void> AlertBook::save(Alert& alert) {
    m_hasChanged = true;
    TRY(m_state.alerts().save(alert));
    return m_state.journal().addEvent("alert", {{"id", alert.id},
                                                {"state", alert.ended ? "resolved" : "firing"},
                                                {"labels", paramsToJson(alert.labels)},
                                                {"summary", alert.summary},
                                                {"revision", alert.revision},
                                                {"cause", alert.cause}});
}

} // namespace penstock
