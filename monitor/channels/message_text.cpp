#include "monitor/channels/message_text.h"

namespace penstock {

std::string headingOf(const Mention& mention) {
    std::string severity = toUpper(mention.alert.label("severity"));
    switch (mention.occasion) {
    case Occasion::Resolved:
        return "RESOLVED";
    case Occasion::Repeat:
        return "STILL " + severity;
    case Occasion::Escalation:
        return "UNACKNOWLEDGED " + severity;
    default:
        return severity;
    }
}

std::vector<const Mention*> byUrgency(const Notification& notification) {
    std::vector<const Mention*> mentions;
    for (const Mention& mention : notification.mentions) {
        mentions.push_back(&mention);
    }
    std::ranges::stable_sort(mentions, {}, [](const Mention* mention) {
        return std::pair(mention->alert.ended.has_value(), !mention->alert.isCritical());
    });
    return mentions;
}

std::string titleOf(const Delivery& delivery) {
    const auto mentions = byUrgency(delivery.notification);
    const Mention& first = *mentions.front();
    const std::string start = fmt::format("[{}] {}: ", printable(delivery.project), headingOf(first));
    if (mentions.size() == 1) {
        return start + first.alert.summary;
    }
    std::map<std::string, std::int64_t> counts;
    for (const Mention* mention : mentions) {
        ++counts[mention->alert.ended && !first.alert.ended ? "resolved" : mention->alert.label("alertname")];
    }
    std::vector<std::string> parts;
    for (const auto& [name, count] : counts) {
        parts.push_back(grouped(count) + " " + name);
    }
    return start + fmt::format("{} ({})", counted(std::ssize(mentions), "alert"), join(parts, ", "));
}

std::string detailsOf(const Mention& mention, const TimeZone& zone) {
    const Alert& alert = mention.alert;
    const std::string since = formatInstant(std::chrono::floor<std::chrono::seconds>(alert.started), zone);
    if (alert.ended) {
        return fmt::format("Alert {} fired at {}, and ended {} later: {}", alert.id, since,
                           formatDuration(*alert.ended - alert.started), printable(alert.resolution));
    }
    return alert.id == 0 ? alert.details
                         : fmt::format("{}{}Firing since {}; to acknowledge: penstock ack {}", alert.details,
                                       alert.details.empty() ? "" : "\n", since, alert.id);
}

std::string plainTextOf(const Delivery& delivery, std::size_t bytes,
                        std::string (*escape)(std::string_view)) {
    constexpr std::size_t mostInDetail = 10;
    constexpr std::size_t roomForLastLine = 80;
    const auto mentions = byUrgency(delivery.notification);
    std::string text;
    const auto add = [&](std::string_view more) {
        const std::string escaped = escape != nullptr ? escape(more) : std::string(more);
        const bool fits = text.size() + escaped.size() + roomForLastLine <= bytes;
        text += fits ? escaped : "";
        return fits;
    };
    if (!add(titleOf(delivery))) {
        // This fits even if each of its bytes is escaped.
        add(shortened(titleOf(delivery), bytes / 6));
    }
    if (mentions.size() == 1) {
        const std::string details = detailsOf(*mentions.front(), delivery.zone);
        const bool isWhole = std::ranges::all_of(
            split(details, '\n'), [&](std::string_view line) { return add("\n" + std::string(line)); });
        return text + (isWhole
                           ? ""
                           : fmt::format("\nThe rest: penstock alerts show {}", mentions.front()->alert.id));
    }

    const std::size_t titleSize = text.size();
    const auto lineOf = [](const Mention* mention) {
        return fmt::format("\n{}: {}", headingOf(*mention), mention->alert.summary);
    };
    if (mentions.size() <= mostInDetail && std::ranges::all_of(mentions, [&](const Mention* mention) {
            return add("\n" + lineOf(mention) + "\n" + detailsOf(*mention, delivery.zone));
        })) {
        return text;
    }
    text.resize(titleSize);
    const auto rest =
        std::ranges::find_if_not(mentions, [&](const Mention* mention) { return add(lineOf(mention)); });
    return text + (rest == mentions.end()
                       ? ""
                       : fmt::format("\nand {} more: penstock alerts --all", grouped(mentions.end() - rest)));
}

std::string withoutMarkup(std::string_view text) {
    return replaceAll(replaceAll(text, "<", "＜"), "](", "] (");
}

} // namespace penstock
