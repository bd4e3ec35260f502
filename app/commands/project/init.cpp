#include "app/commands/commands.h"
#include "app/commands/project/schemas.h"
#include "app/output/console.h"
#include "resources/resources.h"

#include <QTimeZone>

namespace penstock {
namespace {

std::string hostTimeZone() {
    const std::string name = QTimeZone::systemTimeZoneId().toStdString();
    return loadTimeZone(name) ? name : "UTC";
}

Failure unknownExample(const std::string& name) {
    std::set<std::string> names;
    for (const auto& [path, text] : resourcesUnder("examples")) {
        names.emplace(split(path, '/').front());
    }
    return invalid("there is no example {}{}", excerpt(name),
                   suggestion(name, std::vector(names.begin(), names.end())));
}

} // namespace

Result<void> initCommand(const Options& options) {
    const ProjectLayout& layout = options.target.layout;
    auto files = resourcesUnder("examples/" + options.example);
    if (!files.contains("penstock.yaml")) {
        return unknownExample(options.example);
    }
    files["penstock.yaml"].insert(0, fmt::format("timezone: {}\n\n", hostTimeZone()));
    for (auto& [name, text] : files) {
        text.insert(0, schemaComment(name));
    }
    files.merge(schemaFiles({}));
    if (!pathExists(layout.folder / ".gitignore")) {
        files[".gitignore"] = "/.penstock/\n/warehouse/\n";
    }
    for (const auto& [name, text] : files) {
        if (pathExists(layout.folder / name)) {
            return invalid("{} already exists, so nothing was written", (layout.folder / name).string());
        }
    }
    std::string written;
    std::string pipeline;
    for (const auto& [name, text] : files) {
        const Path path = layout.folder / name;
        TRY(createFolders(path.parent_path()));
        TRY(replaceFile(path, text, Durability::Cached));
        written += "  " + name + "\n";
        pipeline = name.starts_with("pipelines/") ? path.stem().string() : pipeline;
    }
    return printResult(fmt::format("started a project in {}:\n{}there, try: penstock run {}\n",
                                   printable(layout.folder.native()), written, pipeline));
}

} // namespace penstock
