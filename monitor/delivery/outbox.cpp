#include "monitor/delivery/outbox.h"

#include "core/io/fingerprint.h"
#include "core/model/alert_json.h"
#include "core/model/log.h"
#include "monitor/delivery/courier_order.h"

#include <fcntl.h>
#include <sys/file.h>

namespace penstock {
namespace {

using namespace std::chrono_literals;

/// The least time between two messages that its service allows.
Duration paceOf(const Setting& channel) {
    static const std::map<std::string, Duration> byType{
        {"slack", 1s}, {"feishu", 1s}, {"dingtalk", 3200ms}, {"wecom", 3200ms}};
    const auto known = byType.find(channel["type"].text);
    return channel["min_interval"].duration().value_or(known != byType.end() ? known->second : 0ms);
}

Duration backOff(std::int64_t failures) {
    return failures == 0 ? 0ms
                         : std::min<Duration>(500ms * (1 << std::min<std::int64_t>(failures - 1, 10)), 1min);
}

/// The last word on each alert stands.
void mergeInto(Notification& digest, Notification more) {
    std::erase_if(digest.group, [&](const auto& label) {
        return !more.group.contains(label.first) || more.group[label.first] != label.second;
    });
    std::set<std::int64_t> ids;
    for (const Mention& mention : more.mentions) {
        ids.insert(mention.alert.id);
    }
    std::erase_if(digest.mentions, [&](const Mention& mention) { return ids.contains(mention.alert.id); });
    std::ranges::move(more.mentions, std::back_inserter(digest.mentions));
}

Result<void> reportHealth(const std::string& channel, const ChannelRecord& record, AlertBook& book) {
    constexpr Duration patience = 5min;
    Alert alert = Alert::of(AlertKind::ChannelFailing, {{"channel", channel}},
                            fmt::format("alerts are not reaching the channel {}: {}", channel, record.error));
    if (!record.failingSince) {
        return book.resolveLike(alert, "it has taken a message");
    }
    if (book.now() - *record.failingSince >= patience) {
        alert.details = "They are kept, and tried again every minute";
        TRY(book.raise(std::move(alert)));
    }
    return {};
}

} // namespace

Result<Outbox::Outlook> Outbox::step(Instant now) {
    Outlook outlook;
    for (const auto& [channel, count] : TRY(m_state.outbox().pendingCounts())) {
        outlook.next = std::min(outlook.next, TRY(serve(channel, now)));
    }
    for (const auto& [channel, count] : TRY(m_state.outbox().pendingCounts())) {
        const ChannelRecord record = TRY(m_state.outbox().channel(channel));
        outlook.isBusy |=
            record.failures == 0 || record.tried < m_freshSince || m_errands.isRunning("channel " + channel);
    }
    return outlook;
}

// Gives when it is worth another look.
Result<Instant> Outbox::serve(const std::string& channel, Instant now) {
    if (m_errands.isRunning("channel " + channel)) {
        return Instant::max();
    }
    const Path folder = m_project.settings().layout().stateFolder() / "receipts";
    TRY(createFolders(folder));
    const Descriptor file = TRY(openFile(folder / fingerprint(channel), O_RDWR | O_CREAT | O_APPEND));
    if (::flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
        return now + 50ms;
    }

    auto messages = TRY(m_state.outbox().pending(channel));
    const auto settings = m_project.settings().channel(channel);
    if (!settings && !m_project.settingsProblems().empty()) {
        return Instant::max();
    }
    if (!settings ||
        std::ranges::any_of(messages, [](const Message& message) { return !message.ticket.empty(); })) {
        TRY(m_state.transact([&] { return record(channel, messages, file, now); }));
        messages = TRY(m_state.outbox().pending(channel));
    }
    if (messages.empty()) {
        return Instant::max();
    }

    const ChannelRecord record = TRY(m_state.outbox().channel(channel));
    const bool isFresh = record.tried < m_freshSince || messages.front().isTest;
    // A clock that was set back must not hold up alerts.
    const Instant tried = record.tried <= now ? record.tried : Instant();
    const Instant due =
        std::max({tried + paceOf(*settings), tried + (isFresh ? 0ms : backOff(record.failures)),
                  messages.front().isTest || record.tried > now ? now : record.holdUntil});
    if (due > now) {
        return due;
    }
    // A receiver without a limit gets a short backlog as it was, in order.
    constexpr std::size_t longestPlainBacklog = 3;
    // PagerDuty takes one request for each incident, so a digest would only start over at each refusal.
    const bool merges =
        !messages.front().isTest && (*settings)["type"].text != "pagerduty" &&
        (paceOf(*settings) > 0ms || messages.size() > longestPlainBacklog || record.holdUntil > record.tried);
    TRY(send(*settings, std::span(messages).first(merges ? messages.size() : 1), file, now));
    return m_errands.isRunning("channel " + channel) ? Instant::max() : now;
}

Result<void> Outbox::send(const Setting& channel, std::span<Message> messages, const Descriptor& file,
                          Instant now) {
    const std::string ticket = uniqueName();
    Notification digest;
    TRY(m_state.transact([&]() -> Result<void> {
        for (Message& message : messages) {
            Notification more = TRY(m_state.outbox().notification(message.id));
            if (digest.mentions.empty()) {
                digest = std::move(more);
            } else if (digest.mentions.size() + more.mentions.size() <= Notification::mostMentions) {
                mergeInto(digest, std::move(more));
            } else {
                break;
            }
            message.ticket = ticket;
            ++message.attempts;
            TRY(m_state.outbox().save(message));
        }
        return {};
    }));

    std::ignore = ::ftruncate(file.get(), 0);
    Errands::Order order = orderFor(channel, digest, ticket);
    order.output = file.get();
    const auto started = m_errands.start("channel " + channel.key, order, now);
    return started ? started
                   : writeAll(file.get(),
                              toText(JsonObject{{"ticket", ticket}, {"error", started.error().message}}),
                              "a receipt");
}

Result<void> Outbox::record(const std::string& channel, std::span<Message> messages, const Descriptor& file,
                            Instant now) {
    const Setting receipt = settingFromJson(parseJson(readAt(file, 0, 64 << 10)).value_or(Json()));
    const bool isGone = !m_project.settings().channel(channel);
    ChannelRecord record = TRY(m_state.outbox().channel(channel));
    const Instant lastTried = record.tried;
    for (Message& message : messages) {
        if (message.ticket.empty() && !isGone) {
            continue;
        }
        const bool isAnswered = !message.ticket.empty() && message.ticket == receipt["ticket"].text;
        message.ticket.clear();
        record.error = message.error = isAnswered ? receipt["error"].text
                                       : isGone   ? "the channel was removed"
                                                  : "the attempt was cut short";
        if (message.error.empty() || message.isTest || isGone) {
            message.state = message.error.empty() ? MessageState::Delivered : MessageState::Abandoned;
            message.ended = now;
        }
        TRY(m_state.outbox().save(message));
    }

    record.tried = now;
    record.failures = record.error.empty() ? 0 : record.failures + 1;
    record.failingSince =
        record.error.empty() || isGone ? std::nullopt : std::optional(record.failingSince.value_or(now));
    record.holdUntil = now + std::chrono::seconds(std::clamp<std::int64_t>(
                                 receipt["wait_seconds"].integer().value_or(0), 0, 3600));
    if (!record.error.empty() && (record.failures == 1 || lastTried < m_freshSince)) {
        log::warning("channel {}: {}", channel, record.error);
    }
    TRY(m_state.outbox().saveChannel(channel, record));
    TRY(m_state.journal().addEvent("delivery", {{"channel", channel}, {"error", record.error}}));
    AlertBook book(m_state, now);
    return reportHealth(channel, record, book);
}

Errands::Order Outbox::orderFor(const Setting& channel, const Notification& notification,
                                const std::string& ticket) const {
    return courierOrder(channel, m_project.settings(), m_courier, notification, ticket);
}

Instant Outbox::beat(Instant now) {
    const Setting heartbeat = heartbeatChannel(m_project.settings());
    const Duration every = heartbeat["every"].duration().value_or(1min);
    if (heartbeat && std::chrono::abs(now - m_lastBeat) >= every) {
        m_lastBeat = now;
        if (const auto started = m_errands.isRunning(heartbeatErrand)
                                     ? Result<void>()
                                     : m_errands.start(heartbeatErrand, orderFor(heartbeat, {}, {}), now);
            !started) {
            log::warning("heartbeat: {}", started.error().message);
        }
    }
    return heartbeat ? m_lastBeat + every : Instant::max();
}

} // namespace penstock
