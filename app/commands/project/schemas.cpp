#include "app/commands/project/schemas.h"

#include "app/commands/commands.h"
#include "app/connections.h"
#include "app/output/console.h"
#include "core/project/editor_schemas.h"
#include "core/project/project.h"

#include <QJsonDocument>

namespace penstock {
namespace {

std::string pathOf(std::string_view schema) {
    return fmt::format(".schemas/{}.json", schema);
}

} // namespace

std::map<std::string, std::string> schemaFiles(const std::vector<Path>& pluginFolders) {
    std::map<std::string, std::string> files;
    for (const auto& [name, schema] : editorSchemas(findExtensions(pluginFolders))) {
        files[pathOf(name)] =
            QJsonDocument::fromJson(QByteArray::fromStdString(toText(schema))).toJson().toStdString();
    }
    return files;
}

std::string schemaComment(std::string_view file) {
    const bool isPipeline = file.starts_with("pipelines/") && file.ends_with(".yaml");
    if (!isPipeline && file != "penstock.yaml") {
        return {};
    }
    return fmt::format("# yaml-language-server: $schema={}\n",
                       isPipeline ? "../" + pathOf("pipeline") : "./" + pathOf("project"));
}

Result<void> schemasCommand(const Options& options) {
    const ProjectLayout& layout = options.target.layout;
    std::string written;
    for (const auto& [name, text] :
         schemaFiles(TRY(Project::load(layout, findExtensions)).settings().pluginFolders())) {
        TRY(createFolders((layout.folder / name).parent_path()));
        TRY(replaceFile(layout.folder / name, text, Durability::Cached));
        written += "  " + name + "\n";
    }
    return printResult(
        fmt::format("wrote:\n{}an editor finds them by a first line in penstock.yaml:\n  {}and "
                    "one in each pipeline:\n  {}",
                    written, schemaComment("penstock.yaml"), schemaComment("pipelines/any.yaml")));
}

} // namespace penstock
