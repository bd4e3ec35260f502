#include "plugins/connectors/warehouse/sources/source.h"

#include "core/io/fingerprint.h"
#include "core/model/text.h"
#include "plugins/connectors/warehouse/sources/source_scan.h"

namespace penstock {
namespace {

Result<FoundSource> findSource(const Source& source, const Path& projectFolder, const TimeZone& zone,
                               const std::stop_token& stop) {
    const std::string pattern = TRY(source.pattern);
    FoundSource found;
    found.settings = TRY(SourceSettings::parse(source.settings, zone));
    found.files = TRY(findSourceFiles(pattern, projectFolder, stop));
    found.name = found.files.size() == 1 ? found.files.front().name : printable(pattern);
    found.format = found.settings.format ? *found.settings.format : TRY(formatOf(found.files));
    TRY(checkSettingsApply(source.settings, found.format));
    found.partitionColumns = TRY(typePartitions(found.files, found.settings));
    return found;
}

std::string versionOf(const FoundSource& source) {
    std::string text = source.settings.fingerprint;
    for (const SourceFile& file : source.files) {
        text += fmt::format("\n{}\n{}\n{}", file.name, file.identity, partitionPath(file.partition).native());
    }
    return fingerprint(text);
}

} // namespace

Result<OpenSource> openSource(const Source& source, const SourcePlaces& places, const TimeZone& zone,
                              DuckDatabase& database, const std::stop_token& stop) try {
    const FoundSource found = TRY(findSource(source, places.projectFolder, zone, stop));
    OpenSource opened;
    opened.version = versionOf(found);
    if (found.format != SourceFormat::Parquet) {
        opened.files.select = TRY(scanText(found, places, database, stop));
        return opened;
    }
    opened.files = TRY(scanParquet(found, places, database));
    for (const SourceFile& file : found.files) {
        opened.filesInPlace.emplace_back(file.path, file.identity);
    }
    return opened;
} catch (const std::exception& exception) {
    return fail("cannot read the source's files: {}", exception.what());
}

} // namespace penstock
