#pragma once

#include "core/model/alert.h"

namespace penstock {

/// One channel that an alert goes to, and on what terms.
struct Recipient {
    std::string channel;
    std::size_t route = 0; ///< Its position. Alerts of different routes are never grouped.
    Labels group{};
    Duration groupWait{};
    Duration repeat{};
    std::optional<Duration> escalatesAfter{};
};

/// By the first route that matches, and those after it while they say `continue`; by none, every channel.
/// `project` is the contents of `penstock.yaml`. Each channel is given once.
std::vector<Recipient> recipientsOf(const Alert& alert, const Setting& project);

/// On the terms that hold outside any route.
Recipient plainRecipient(const std::string& channel, const Alert& alert, const Setting& project);

/// The least `group_wait` of any route.
Duration shortestGroupWait(const Setting& project);

} // namespace penstock
