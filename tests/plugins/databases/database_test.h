#pragma once

#include "core/model/text.h"
#include "tests/support/real_database.h"
#include "tests/support/test_project.h"

#include <gmock/gmock.h>

namespace penstock {

/// A project whose connection `db` is a real server of the parameter's type.
class DatabaseTest : public testing::TestWithParam<std::string> {
protected:
    DatabaseTest() { useConnection(m_db.connection()); }

    void useConnection(const std::string& settings) const {
        m_project.settings("timezone: Asia/Shanghai\nconnections: {db: " + settings + "}");
    }

    /// Makes pipeline `p` a transfer of a warehouse query into `t`.
    void transfer(const std::string& query, const std::string& settings = "mode: replace") const {
        m_project.pipeline("p", fmt::format("tasks: {{load: {{transfer: {{from: {{query: {}}}, to: "
                                            "{{connection: db, table: t}}, {}}}}}}}",
                                            toText(Json(query)), settings));
    }

    /// Runs `p`, and gives its task `load` as `state: message`.
    std::string run(const Arguments& more = {}) const {
        Arguments arguments{"run", "p"};
        arguments.append_range(more);
        const Json result = m_project.json(arguments);
        return at(result, "/tasks/load/state") + ": " + at(result, "/tasks/load/message");
    }

    std::string load(const std::string& query, const std::string& settings = "mode: replace",
                     const Arguments& more = {}) const {
        transfer(query, settings);
        return run(more);
    }

    std::string stagingTables() const {
        return m_db.sql("SELECT count(*) FROM information_schema.tables WHERE table_name LIKE "
                        "'_penstock_new%' OR table_name LIKE '_penstock_old%'");
    }

    RealDatabase m_db{GetParam()};
    TestProject m_project;
};

inline auto succeeded() {
    return testing::StartsWith("succeeded");
}

inline auto failedWith(const std::string& text) {
    return testing::AllOf(testing::StartsWith("failed"), testing::HasSubstr(text));
}

} // namespace penstock

#define ON_EACH_SERVER(Suite)                                                                                \
    INSTANTIATE_TEST_SUITE_P(Databases, Suite, testing::Values("mysql", "postgres"),                         \
                             [](auto& type) { return type.param; })
