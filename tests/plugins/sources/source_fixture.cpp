#include "tests/plugins/sources/source_fixture.h"

#include "core/model/text.h"
#include "core/project/reading/yaml.h"

#include <zlib.h>

namespace penstock {

SourceFixture::SourceFixture()
    : m_zone(must(loadTimeZone("America/New_York"))),
      m_scratch(must(ScratchFolder::create(m_project.path() / ".penstock/scratch"))),
      m_database(must(DuckDatabase::open(
          {.spillFolder = m_scratch->plainPath() / "spill", .zone = m_zone, .threads = 3}))) {}

Result<OpenSource> SourceFixture::open(const std::string& pattern, const std::string& settings,
                                       const std::stop_token& stop) {
    Problems problems("penstock.yaml");
    const Source source{{}, parseYaml("{" + settings + "}", problems).value(), pattern};
    return openSource(source, {m_project.path(), m_cache, m_scratch->plainPath() / uniqueName()}, m_zone,
                      *m_database, stop);
}

std::string SourceFixture::show(const std::string& pattern, const std::string& settings) {
    const auto source = open(pattern, settings);
    if (!source) {
        return source.error().message;
    }
    const std::string& select = source->files.select;
    const auto converted = source->pending ? source->pending->convertFor({&select, 1}) : Result<void>();
    return converted ? showQuery(select) : converted.error().message;
}

std::string SourceFixture::showQuery(const std::string& select) {
    const auto rows = m_database->readAll(select);
    if (!rows) {
        return rows.error().message;
    }
    std::vector<std::string> columns;
    for (const DuckColumn& column : must(m_database->describe(select))) {
        columns.push_back(column.name + " " + replaceAll(column.type, " WITH TIME ZONE", "TZ"));
    }
    std::string text = join(columns, ", ");
    for (const TextRow& row : *rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            text += (i == 0 ? "\n" : "|") + row[i].value_or("NULL");
        }
    }
    return text;
}

std::string SourceFixture::csv(std::string_view bytes, const std::string& settings) {
    m_project.write("a.csv", bytes);
    return show("a.csv", settings);
}

std::string SourceFixture::jsonl(std::string_view bytes, const std::string& settings) {
    m_project.write("a.jsonl", bytes);
    return show("a.jsonl", settings);
}

std::string SourceFixture::gzipped(std::string_view bytes) {
    const TempFolder folder;
    gzFile file = gzopen((folder.path() / "packed").c_str(), "wb");
    gzwrite(file, bytes.data(), bytes.size());
    gzclose(file);
    return folder.read("packed");
}

std::string SourceFixture::repeated(std::string_view text, std::size_t count) {
    std::string result;
    for (std::size_t i = 0; i < count; ++i) {
        result += text;
    }
    return result;
}

} // namespace penstock
