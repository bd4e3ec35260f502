#include "app/commands/commands.h"
#include "app/commands/project/doctor/diagnosis.h"
#include "app/commands/project/schemas.h"
#include "app/connections.h"
#include "app/output/console.h"
#include "app/output/text_table.h"

namespace penstock {
namespace {

using enum Diagnosis::Level;

Diagnoses examineFiles(const Project& project) {
    Diagnoses found;
    for (const Problem& problem : project.allProblems()) {
        found.push_back({"files", "", Mistaken, problem.text()});
    }
    if (found.empty()) {
        found.push_back(
            {"files", "", Fine,
             "no mistakes in penstock.yaml and " + counted(std::ssize(project.pipelines()), "pipeline")});
    }
    const auto pluginFolders = project.settings().pluginFolders();
    for (const std::string& reason : findExtensions(pluginFolders).unreadable) {
        found.push_back({"plugins", "", Doubtful, reason});
    }
    for (const auto& [name, text] : schemaFiles(pluginFolders)) {
        if (readFile(project.settings().layout().folder / name).value_or(text) != text) {
            found.push_back({"files", name, Doubtful, "is out of date; `penstock schemas` renews it"});
        }
    }
    return found;
}

Diagnoses examineSecrets(const Project& project) {
    Diagnoses found;
    for (const Secret& secret : project.secrets()) {
        const auto value = secret.read(project.settings().layout().folder);
        found.push_back(!value           ? Diagnosis{"secret", secret.name, Mistaken, value.error().message}
                        : value->empty() ? Diagnosis{"secret", secret.name, Doubtful, "is empty"}
                                         : Diagnosis{"secret", secret.name, Fine, "can be read"});
    }
    return found;
}

std::string resultOf(Diagnosis::Level level) {
    return level == Fine ? "ok" : level == Doubtful ? "warn" : "fail";
}

std::string asJson(const Diagnoses& found, bool isWell) {
    JsonArray checks;
    for (const Diagnosis& one : found) {
        checks.push_back(JsonObject{{"check", one.check},
                                    {"subject", one.subject},
                                    {"result", resultOf(one.level)},
                                    {"message", one.message}});
    }
    return toText(JsonObject{{"ok", isWell}, {"checks", std::move(checks)}}) + "\n";
}

std::string asTable(const Diagnoses& found) {
    TextTable table({"RESULT", "CHECK", "SUBJECT", "FOUND"});
    for (const Diagnosis& one : found) {
        table.add({resultOf(one.level), one.check, one.subject, one.message});
    }
    return table.take();
}

} // namespace

Result<void> doctorCommand(const Options& options) {
    const Project project = TRY(Project::load(options.target.layout, findExtensions));
    Diagnoses found = examineFiles(project);
    found.append_range(examineSecrets(project));
    found.append_range(examinePermissions(project));
    if (project.settingsProblems().empty()) {
        found.append_range(examineSurroundings(project));
    } else {
        found.push_back({"files", "penstock.yaml", Doubtful,
                         "disks, connections and channels are tried once it has no mistakes"});
    }

    const auto failed =
        std::ranges::count_if(found, [](const Diagnosis& one) { return one.level > Doubtful; });
    TRY(printResult(options.json ? asJson(found, failed == 0) : asTable(found)));
    if (failed == 0) {
        return {};
    }
    const Diagnosis::Level worst = std::ranges::max(found, {}, &Diagnosis::level).level;
    return fail(worst == Mistaken      ? Error::Kind::Invalid
                : worst == Unreachable ? Error::Kind::Unreachable
                                       : Error::Kind::Failed,
                "{} failed", counted(failed, "check"));
}

} // namespace penstock
