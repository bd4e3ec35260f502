#include "plugins/connectors/hbase/table_setup.h"

#include "core/model/log.h"
#include "plugins/connectors/hbase/partial_copy.h"

#include <algorithm>
#include <ranges>
#include <thread>

namespace penstock::hbase {
namespace {

using Repeat = Cluster::Repeat;

constexpr std::int32_t forever = INT32_MAX;

// Those of HBase's HexStringSplit, for salted keys.
std::vector<std::string> splitKeysOf(const Layout& layout) {
    constexpr std::int64_t byDefault = 16;
    if (!layout.isSalted) {
        std::vector<std::string> keys = layout.options["split_keys"].texts();
        std::ranges::sort(keys);
        return keys;
    }
    const std::int64_t regions = layout.options["regions"].integer().value_or(byDefault);
    std::vector<std::string> keys;
    for (std::int64_t region = 1; region < regions; ++region) {
        keys.push_back(fmt::format("{:08x}", region * ((std::int64_t{1} << 32) / regions)));
    }
    return keys;
}

thrift2::Family wantedFamily(const Layout& layout, const std::string& name, bool replicates) {
    using thrift2::Compression;
    const std::map<std::string, Compression::type> codecs{{"none", Compression::NONE},
                                                          {"gzip", Compression::GZ},
                                                          {"snappy", Compression::SNAPPY},
                                                          {"lz4", Compression::LZ4},
                                                          {"zstd", Compression::ZSTD}};
    const std::int64_t seconds = layout.ttl && !layout.isOfNotes()
                                     ? std::chrono::ceil<std::chrono::seconds>(*layout.ttl).count()
                                     : forever;
    thrift2::Family family;
    family.name = name;
    family.__set_compression(codecs.at(layout.options["compression"].textOr("none")));
    family.__set_versions(name == layout.family ? layout.options["versions"].integer().value_or(1) : 1);
    family.__set_replicationScope(replicates ? 1 : 0);
    family.__set_ttlSeconds(std::min<std::int64_t>(seconds, forever));
    return family;
}

Result<void> checkFit(const Cluster& cluster, const Layout& layout, const thrift2::Family& found,
                      const thrift2::Family& wanted) {
    const auto refusal = [&](const std::string& fault, const std::string& setting) {
        return fitForAlerts(
            refuse("on HBase cluster {0}, the family {1} of {2} {3}. To change that, run this "
                   "in `hbase shell`: alter '{2}', {{NAME => '{1}', {4}}}",
                   cluster.name(), found.name, layout.fullName(), fault, setting));
    };
    if (found.ttlSeconds < wanted.ttlSeconds) {
        return refusal(
            fmt::format("drops cells after {}s, sooner than the table's `ttl` says", found.ttlSeconds),
            wanted.ttlSeconds == forever ? "TTL => 'FOREVER'" : fmt::format("TTL => {}", wanted.ttlSeconds));
    }
    if (found.versions < wanted.versions) {
        return refusal("keeps fewer versions than the table's `versions` says",
                       fmt::format("VERSIONS => {}", wanted.versions));
    }
    if (wanted.replicationScope != 0 && found.replicationScope == 0) {
        return refusal("is not replicated, so the other cluster would miss its rows",
                       "REPLICATION_SCOPE => 1");
    }
    return {};
}

Result<void> awaitRegions(Cluster& cluster, const Layout& layout, Deadline deadline) {
    constexpr Duration interval(50);
    for (bool isAvailable = false;; std::this_thread::sleep_for(interval)) {
        TRY(cluster.call(Repeat::Freely, deadline,
                         [&](auto& gateway) { isAvailable = gateway.isTableAvailable(layout.tableName()); }));
        if (isAvailable) {
            return {};
        }
    }
}

// Another process may be making the same change, so what counts is whether it is there afterwards.
Result<Description> complete(Cluster& cluster, const Layout& layout, const thrift2::Table& wanted,
                             Description found, Deadline deadline) {
    const auto gapsIn = [](const Description& held) {
        return !held.hasTable ? 3 : (held.family ? 0 : 1) + (held.stampFamily ? 0 : 1);
    };
    if (!found.hasTable && layout.space != "default") {
        thrift2::Space space;
        space.name = layout.space;
        // It fails if the namespace exists. If it still does not, creating the table will say so.
        std::ignore = cluster.call(Repeat::AfterALoss, deadline,
                                   [&](auto& gateway) { gateway.createNamespace(space); });
    }
    while (gapsIn(found) > 0) {
        const auto made = cluster.call(Repeat::AfterALoss, deadline, [&](auto& gateway) {
            found.hasTable ? gateway.addColumnFamily(wanted.name, wanted.families[found.family ? 1 : 0])
                           : gateway.createTable(wanted, splitKeysOf(layout));
        });
        auto after = describe(cluster, layout, deadline);
        if (!made && (!after || gapsIn(*after) >= gapsIn(found))) {
            TRY(Result<void>(made).within("cannot create " + layout.fullName()));
        }
        found = TRY(std::move(after));
        TRY(awaitRegions(cluster, layout, deadline));
    }
    return found;
}

Result<Setup> setUpOne(Cluster& cluster, const Clusters& clusters, const Layout& layout, Deadline deadline) {
    const bool replicates = clusters.size() > 1;
    if (!layout.isOfNotes()) {
        TRY(setUpOne(cluster, clusters, Layout::ofNotes(layout.space, "", {}), deadline));
    }
    Description found = TRY(describe(cluster, layout, deadline));
    // The note goes first, so that no reader finds the copy without it.
    if (replicates && !found.family && !layout.isOfNotes()) {
        TRY(noteNewCopy(cluster, clusters, layout, deadline));
    }
    thrift2::Table wanted;
    wanted.name = layout.tableName();
    wanted.families = {wantedFamily(layout, layout.family, replicates),
                       wantedFamily(layout, layout.stampFamily, replicates)};
    found = TRY(complete(cluster, layout, wanted, found, deadline));
    TRY(checkFit(cluster, layout, *found.family, wanted.families[0]));
    TRY(checkFit(cluster, layout, *found.stampFamily, wanted.families[1]));
    const std::chrono::seconds kept(std::max(found.family->ttlSeconds, found.stampFamily->ttlSeconds));
    const bool needsCellTtl = layout.ttl && *layout.ttl < kept;
    return Setup{needsCellTtl, found.family->versions > 1 && !needsCellTtl};
}

} // namespace

Result<Description> describe(Cluster& cluster, const Layout& layout, Deadline deadline) {
    Description found;
    thrift2::Table table;
    TRY(cluster.call(Repeat::Freely, deadline, [&](auto& gateway) {
        found.hasTable = gateway.tableExists(layout.tableName());
        if (found.hasTable) {
            gateway.getTableDescriptor(table, layout.tableName());
        }
    }));
    for (const thrift2::Family& family : table.families) {
        if (family.name == layout.family) {
            found.family = family;
        } else if (family.name == layout.stampFamily) {
            found.stampFamily = family;
        }
    }
    return found;
}

Result<Setup> setUp(const Clusters& clusters, const Layout& layout, Deadline deadline) {
    const Setup setup = TRY(setUpOne(*clusters.front(), clusters, layout, deadline));
    for (const auto& other : clusters | std::views::drop(1)) {
        if (const auto done = setUpOne(*other, clusters, layout, shareOf(deadline, 3)); !done) {
            if (done.error().kind != Error::Kind::Unreachable) {
                return done;
            }
            log::warning("could not make sure that cluster {} has the table {}: {}", other->name(),
                         layout.fullName(), done.error().message);
        }
    }
    return setup;
}

} // namespace penstock::hbase
