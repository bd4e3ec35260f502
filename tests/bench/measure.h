#pragma once

#include "tests/support/process.h"

#include <vector>

namespace penstock {

struct Contender {
    std::string name;
    std::function<Output()> run;     ///< Timed. It must end with status 0.
    std::function<void()> prepare{}; ///< Before each round, untimed.
    std::function<void()> verify{};  ///< After each round, untimed. It throws if the work was not done.
};

struct Measurement {
    double seconds = 0; ///< The median.
    double peakMiB = 0; ///< The most in any round.
};

/// Takes turns between the contenders, so that drift in the machine hits all alike, and prints a line for
/// each.
std::vector<Measurement> measure(const std::vector<Contender>& contenders, int rounds = 5);

/// Prints a figure against the most that it should be.
void reportAtMost(std::string_view what, double value, double target, std::string_view unit);

/// A query for so many rows like a table of user profiles, with 14 columns.
std::string profileRows(std::string_view count);

void require(bool holds, const std::string& otherwise);

void benchTransfer();
void benchTransferAgainstFeast();
void benchTransferBesideReaders();
void benchTransferAtScale();
void benchCommands();
void benchCounters();
void benchCountersAgainstPathway();
void benchCountersAtScale();
void benchCounterLag();
void benchMysql();
void benchPostgres();
void benchLoaders();
void benchScheduler();
void benchServing();
void benchQuality();
void benchQualityAtScale();
void benchAlerts();
void benchGui();
void benchHBase();

} // namespace penstock
