#include "monitor/delivery/dispatcher.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;

// More alerts than this, within this time, are a flood.
constexpr std::size_t mostWithoutFlood = 10;
constexpr Duration floodWindow = 1min;

struct Duty {
    Occasion occasion;
    Instant due;
};

/// What a recipient is next to hear of an alert, if anything. `told` is null if it has heard nothing.
std::optional<Duty> dutyTo(const Recipient& recipient, const Alert& alert, const Notice* told,
                           bool isHushed) {
    const bool isQuiet = isHushed || alert.acknowledged;
    if (alert.ended) {
        // What came and went unheard is still worth one message, unless it was only a foreboding.
        const bool isNews = !isQuiet && !recipient.escalatesAfter &&
                            alert.kind() != AlertKind::DeadlineAtRisk && alert.kind() != AlertKind::TaskSlow;
        return (told != nullptr ? told->occasion != Occasion::Resolved : isNews)
                   ? std::optional(Duty{Occasion::Resolved, *alert.ended + recipient.groupWait / 2})
                   : std::nullopt;
    }
    if (isQuiet) {
        return std::nullopt;
    }
    if (told != nullptr && told->revision >= alert.revision) {
        return Duty{Occasion::Repeat, told->time + recipient.repeat};
    }
    return Duty{recipient.escalatesAfter ? Occasion::Escalation : Occasion::New,
                alert.revised + recipient.groupWait + recipient.escalatesAfter.value_or(0ms)};
}

} // namespace

Result<Instant> Dispatcher::dispatch(const ProjectSettings& project, AlertBook& book, bool isLastChance) {
    const Instant now = book.now();
    Instant next = Instant::max();
    auto alerts = TRY(m_state.alerts().unsettled());
    for (Alert& alert : alerts) {
        if (!alert.ended && alert.expires && *alert.expires <= now) {
            TRY(book.resolve(alert, "it has not happened again"));
            alert = TRY(m_state.alerts().find(alert.id));
        }
        next = std::min(next, alert.ended ? next : alert.expires.value_or(next));
    }
    const auto silences = TRY(m_state.alerts().silences(now));
    for (const Silence& silence : silences) {
        next = std::min(next, silence.ends);
    }

    std::map<GroupKey, std::vector<Item>> groups;
    std::set<std::string> openIncidents;
    std::map<std::int64_t, int> endsToTell;
    for (const Alert& alert : alerts) {
        const Notices notices = TRY(m_state.alerts().notices(alert.id));
        auto recipients = recipientsOf(alert, project.file());
        for (const auto& [channel, notice] : notices) {
            // A channel that has heard of it hears of its end, whatever the routes say by then.
            if (!alert.ended) {
                openIncidents.insert(fmt::format("{}/{}", channel, notice.incident));
            } else if (!std::ranges::contains(recipients, channel, &Recipient::channel) &&
                       project.channel(channel)) {
                recipients.push_back(plainRecipient(channel, alert, project.file()));
            }
        }
        const bool isSilenced = std::ranges::any_of(
            silences, [&](const Silence& silence) { return matches(silence.matchers, alert.labels); });
        const auto knowTheCause = alert.cause != 0
                                      ? recipientsOf(TRY(m_state.alerts().find(alert.cause)), project.file())
                                      : std::vector<Recipient>();
        if (alert.ended) {
            endsToTell[alert.id] = 0;
        }
        for (const Recipient& recipient : recipients) {
            const auto notice = notices.find(recipient.channel);
            const Notice* told = notice != notices.end() ? &notice->second : nullptr;
            const auto duty = dutyTo(
                recipient, alert, told,
                isSilenced || std::ranges::contains(knowTheCause, recipient.channel, &Recipient::channel));
            if (!duty) {
                continue;
            }
            // Repeats go a little early to share a message, and an escalation never does.
            const Duration lead = duty->occasion == Occasion::Repeat       ? recipient.repeat / 10
                                  : duty->occasion == Occasion::Escalation ? 0ms
                                                                           : Duration::max();
            if (duty->due - now > lead) {
                next = std::min(next, duty->due);
            } else {
                groups[{recipient.channel, recipient.route, recipient.group}].push_back(
                    {&alert, duty->occasion, duty->due, told != nullptr ? told->incident : ""});
            }
            if (alert.ended) {
                ++endsToTell[alert.id];
            }
        }
    }

    std::erase_if(m_recent, [&](const auto& recent) { return now - recent.second.sent > floodWindow; });
    for (const auto& [group, items] : groups) {
        if (const Instant due = dueTimeOf(group, items); due > now && !isLastChance) {
            next = std::min(next, due);
            continue;
        }
        for (std::size_t first = 0; first < items.size(); first += Notification::mostMentions) {
            TRY(send(
                group,
                std::span(items).subspan(first, std::min(Notification::mostMentions, items.size() - first)),
                openIncidents, now));
        }
        for (const Item& item : items) {
            if (item.alert->ended) {
                --endsToTell[item.alert->id];
            }
        }
        m_recent[group] = {now, m_recent[group].count + items.size()};
        // Its repeats are found by the next pass.
        next = std::min(next, now + 100ms);
    }
    for (const auto& [id, count] : endsToTell) {
        TRY(count == 0 ? m_state.alerts().settle(id) : Result<void>());
    }
    return next;
}

// After the first message of a flood, the rest waits until no more has come for the group's wait.
Instant Dispatcher::dueTimeOf(const GroupKey& group, std::span<const Item> items) const {
    const auto [first, last] = std::ranges::minmax_element(items, {}, &Item::due);
    const auto recent = m_recent.find(group);
    const bool isFlood = recent != m_recent.end() && recent->second.count + items.size() > mostWithoutFlood;
    return isFlood ? std::min(last->due, std::max(first->due, recent->second.sent + floodWindow))
                   : first->due;
}

Result<void> Dispatcher::send(const GroupKey& group, std::span<const Item> items,
                              const std::set<std::string>& openIncidents, Instant now) {
    const std::string& channel = std::get<0>(group);
    const auto isFirstTold = [](const Item& item) { return item.incident.empty() && !item.alert->ended; };
    const std::string shared =
        std::cmp_greater(std::ranges::count_if(items, isFirstTold), mostWithoutFlood) ? uniqueName() : "";

    Notification notification{std::get<2>(group)};
    for (const Item& item : items) {
        const Alert& alert = *item.alert;
        std::string incident = !item.incident.empty()            ? item.incident
                               : !shared.empty() && !alert.ended ? shared
                                                                 : uniqueName();
        const bool isOpen = !alert.ended || openIncidents.contains(fmt::format("{}/{}", channel, incident));
        notification.mentions.push_back({alert, item.occasion, std::move(incident), isOpen});
    }
    const auto message = TRY(m_state.outbox().add(channel, notification, now));
    for (const Mention& mention : notification.mentions) {
        TRY(m_state.alerts().saveNotice(
            mention.alert.id, channel,
            {now, mention.alert.revision, mention.occasion, mention.incident, message}));
    }
    return {};
}

} // namespace penstock
