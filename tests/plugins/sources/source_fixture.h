#pragma once

#include "core/io/scratch_folder.h"
#include "plugins/connectors/warehouse/sources/source.h"
#include "tests/support/results.h"
#include "tests/support/temp_folder.h"

#include <gtest/gtest.h>

namespace penstock {

/// A project folder and a database to open its sources in. Settings are the inside of a YAML flow map.
class SourceFixture : public testing::Test {
protected:
    SourceFixture();

    Result<OpenSource> open(const std::string& pattern, const std::string& settings = {},
                            const std::stop_token& stop = {});
    /// `name TYPE, …`, then a line for each row with `|` between its values; or else the error.
    std::string show(const std::string& pattern, const std::string& settings = {});
    std::string showQuery(const std::string& select);
    /// Writes `a.csv` or `a.jsonl`, and shows it.
    std::string csv(std::string_view bytes, const std::string& settings = {});
    std::string jsonl(std::string_view bytes, const std::string& settings = {});

    static std::string gzipped(std::string_view bytes);
    static std::string repeated(std::string_view text, std::size_t count);

    TempFolder m_project;
    Path m_cache = m_project.path() / ".penstock/sources";
    TimeZone m_zone;
    std::unique_ptr<ScratchFolder> m_scratch;
    std::unique_ptr<DuckDatabase> m_database;
};

} // namespace penstock
