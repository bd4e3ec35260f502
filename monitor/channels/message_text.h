#pragma once

#include "monitor/channels/channel.h"

namespace penstock {

/// One line: `[shop] CRITICAL: load of morning for 2027-01-05 failed: …`, or a count if there are several
/// alerts.
std::string titleOf(const Delivery& delivery);

/// `CRITICAL`, `RESOLVED`, `STILL FIRING`…
std::string headingOf(const Mention& mention);
/// An alert's details, with its number and times.
std::string detailsOf(const Mention& mention, const TimeZone& zone);

/// The title and the alerts in at most `bytes`: with their details while there are few, then only their
/// summaries, then only how many more there are. `escape` is applied to every line.
std::string plainTextOf(const Delivery& delivery, std::size_t bytes,
                        std::string (*escape)(std::string_view) = nullptr);

/// For services that act on tags and links in plain text, and have no way to escape them.
std::string withoutMarkup(std::string_view text);

/// Those that fire, critical ones first, and then the resolved.
std::vector<const Mention*> byUrgency(const Notification& notification);

} // namespace penstock
