// `./dev bench [NAME…]`, from the repository's root.

#include "core/model/text.h"
#include "tests/bench/measure.h"

#include <iostream>

int main(int argc, char** argv) try {
    using namespace penstock;
    const std::map<std::string, void (*)()> benchmarks{{"commands", benchCommands},
                                                       {"counters", benchCounters},
                                                       {"counters-lag", benchCounterLag},
                                                       {"counters-pathway", benchCountersAgainstPathway},
                                                       {"counters-scale", benchCountersAtScale},
                                                       {"quality", benchQuality},
                                                       {"quality-scale", benchQualityAtScale},
                                                       {"alerts", benchAlerts},
                                                       {"mysql", benchMysql},
                                                       {"postgres", benchPostgres},
                                                       {"loaders", benchLoaders},
                                                       {"gui", benchGui},
                                                       {"hbase", benchHBase},
                                                       {"scheduler", benchScheduler},
                                                       {"serving", benchServing},
                                                       {"transfer-feast", benchTransferAgainstFeast},
                                                       {"transfer-readers", benchTransferBesideReaders},
                                                       {"transfer-scale", benchTransferAtScale},
                                                       {"transfer", benchTransfer}};
    std::ignore = std::setvbuf(stdout, nullptr, _IOLBF, 0);
    for (const std::string& name :
         argc > 1 ? std::vector<std::string>(argv + 1, argv + argc) : keysOf(benchmarks)) {
        require(benchmarks.contains(name),
                "there is no benchmark " + excerpt(name) + suggestion(name, keysOf(benchmarks)));
        benchmarks.at(name)();
    }
    return 0;
} catch (const std::exception& exception) {
    std::cerr << exception.what() << '\n';
    return 1;
}
