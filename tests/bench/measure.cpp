#include "tests/bench/measure.h"

#include <algorithm>

namespace penstock {

std::vector<Measurement> measure(const std::vector<Contender>& contenders, int rounds) {
    std::vector<std::vector<double>> times(contenders.size());
    std::vector<Measurement> results(contenders.size());
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < contenders.size(); ++i) {
            const Contender& contender = contenders[i];
            if (contender.prepare) {
                contender.prepare();
            }
            const auto start = std::chrono::steady_clock::now();
            const Output output = contender.run();
            times[i].push_back(
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
            require(output.status == 0, contender.name + " failed: " + output.err);
            results[i].peakMiB = std::max(results[i].peakMiB, static_cast<double>(output.peakKiB) / 1024);
            if (contender.verify) {
                contender.verify();
            }
        }
    }
    for (std::size_t i = 0; i < contenders.size(); ++i) {
        std::ranges::sort(times[i]);
        results[i].seconds = times[i][times[i].size() / 2];
        fmt::print("  {:<50} {:9.1f} ms  ({:.1f} to {:.1f})\n", contenders[i].name, 1000 * results[i].seconds,
                   1000 * times[i].front(), 1000 * times[i].back());
    }
    return results;
}

void reportAtMost(std::string_view what, double value, double target, std::string_view unit) {
    fmt::print("  {:<50} {:9.2f} {:<3} target at most {}: {}\n", what, value, unit, target,
               value <= target ? "met" : "MISSED");
}

void require(bool holds, const std::string& otherwise) {
    if (!holds) {
        throw std::runtime_error(otherwise);
    }
}

} // namespace penstock
