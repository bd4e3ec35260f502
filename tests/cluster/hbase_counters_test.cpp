#include "tests/cluster/hbase_test.h"
#include "tests/plugins/counters/crash_trial.h"

namespace penstock {
namespace {

TEST(CounterCrashes, HBaseEqualsABatchCount) {
    RealHBase& cluster = sharedHBase();
    runCrashTrial(cluster.connection(), [&](const CountedProject& /*project*/, const auto& meanwhile) {
        cluster.killGateway(0);
        cluster.killGateway(1);
        meanwhile();
        cluster.restartGateway(0);
        cluster.restartGateway(1);
    });
}

} // namespace
} // namespace penstock
