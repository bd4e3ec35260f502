#pragma once

#include "core/model/text.h"
#include "tests/support/real_redis.h"
#include "tests/support/results.h"
#include "tests/support/test_project.h"

#include <gmock/gmock.h>

namespace penstock {

using testing::HasSubstr;

/// Loads served table `t`, by its column `id`.
class TransferTest : public testing::Test {
protected:
    /// `connection` becomes the store `s`, unless it is `embedded`. `settings` are further ones of the table.
    void serve(std::string_view connection, std::string_view settings = {}) const {
        const bool isEmbedded = connection == "embedded";
        m_project.settings(fmt::format("connections: {{{}}}\nsources: {{raw.t: {{path: in.csv}}}}\n"
                                       "served: {{t: {{store: {}, key: id, {}}}}}",
                                       isEmbedded ? "" : fmt::format("s: {}", connection),
                                       isEmbedded ? "embedded" : "s", settings));
    }

    /// Rows with the ids from 0, and `value` as the SQL of their column `v`.
    static std::string rows(int count, std::string_view value = "'a'") {
        return fmt::format("SELECT range AS id, {} AS v FROM range({})", value, count);
    }

    static Arguments transfer(const std::string& sql, Arguments more = {}) {
        more.insert(more.begin(), {"transfer", "--query", sql, "--to", "t"});
        return more;
    }

    /// The counts of a load as `+WRITTEN -DELETED =UNCHANGED`, or else why it did not succeed.
    std::string load(const std::string& sql, const Arguments& more = {}) const {
        const Json result = m_project.json(transfer(sql, more));
        return at(result, "/state") != "succeeded"
                   ? at(result, "/message")
                   : fmt::format("+{} -{} ={}", at(result, "/transfer/written"),
                                 at(result, "/transfer/deleted"), at(result, "/transfer/unchanged"));
    }

    std::string row(const std::string& key) const {
        const Output output = m_project.call({"get", "t", key});
        return output.status == 1 ? "none" : std::string(trimmed(output.out)) + output.err;
    }

    /// The ledger's files of this kind.
    std::vector<Path> records(std::string_view extension) const {
        std::vector<Path> files;
        for (const auto& entry : must(listFolder(m_project.path() / ".penstock/loads/s/t.dim"))) {
            if (entry.path().extension() == extension) {
                files.push_back(entry.path());
            }
        }
        return files;
    }

    TestProject m_project;
};

/// The settings of a connection of `type` to all of these servers.
template <typename... Servers>
std::string connectionTo(std::string_view type, const Servers&... servers) {
    return fmt::format("{{type: {}, servers: ['{}']}}", type,
                       join(std::array{servers.port().address()...}, "', '"));
}

inline int keyCount(const RealRedis& redis) {
    return std::stoi(redis.cli({"DBSIZE"}));
}

} // namespace penstock
