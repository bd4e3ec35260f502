#pragma once

#include <functional>
#include <string>

namespace penstock {

class CountedProject;

/// Takes a store away, calls its second argument, and brings the store back.
using Outage = std::function<void(const CountedProject&, const std::function<void()>&)>;

/// Kills a tailer 50 times at random while its logs grow and are rotated in every way, puts it through an
/// outage, and then expects every counter, top list and the archive to equal a batch count of the same lines.
/// `connection` is the store's settings, or empty for the embedded one.
void runCrashTrial(const std::string& connection, const Outage& outage);

} // namespace penstock
