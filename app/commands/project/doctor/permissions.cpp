#include "app/commands/project/doctor/diagnosis.h"
#include "core/model/text.h"

#include <QTemporaryDir>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace penstock {
namespace {

using enum Diagnosis::Level;
namespace fs = std::filesystem;

bool allows(const Path& path, fs::perms any) {
    std::error_code error;
    const fs::perms granted = fs::status(path, error).permissions();
    return !error && (granted & any) != fs::perms::none;
}

Result<void> tryFileSystem(const Path& folder) {
    const QTemporaryDir trial(QString::fromStdString(folder / ".doctor-XXXXXX"));
    if (!trial.isValid()) {
        return fail("cannot write in {}: {}", folder.native(), trial.errorString().toStdString());
    }
    const Path first = trial.filePath("first").toStdString();
    const Path second = trial.filePath("second").toStdString();
    TRY(createFolders(first));
    TRY(createFolders(second));
    if (::renameat2(AT_FDCWD, first.c_str(), AT_FDCWD, second.c_str(), RENAME_EXCHANGE) != 0) {
        return fileFailure("exchange two folders, as a local disk can, in", folder);
    }
    return {};
}

// The usual cause is one command that was run as root. Other files are only ever replaced.
Result<void> requireAccess(const Path& path, int depth) {
    const bool hasEntries = isFolder(path);
    const bool isWritten = hasEntries || path.extension().native().starts_with(".db");
    if (::access(path.c_str(), R_OK | (isWritten ? W_OK : 0)) != 0 && errno != ENOENT) {
        return fileFailure(isWritten ? "write" : "read", path);
    }
    if (hasEntries && depth > 0) {
        for (const auto& entry : TRY(listFolder(path))) {
            TRY(requireAccess(entry.path(), depth - 1));
        }
    }
    return {};
}

Diagnosis diagnose(std::string subject, const Result<void>& result, std::string_view ifFine) {
    return {"permissions", std::move(subject), result ? Fine : Faulty,
            result ? std::string(ifFine) : result.error().message};
}

/// The keys of TLS, and the secrets that are files.
std::vector<Path> privateFilesOf(const Project& project) {
    const Setting& settings = project.settings().file();
    std::vector<Path> files{std::from_range, settings["tls"]["key"].texts()};
    files.append_range(settings["serving"]["tls"]["key"].texts());
    for (const Setting& connection : project.settings().connections().children) {
        files.append_range(connection["kerberos"]["keytab"].texts());
    }
    for (const Secret& secret : project.secrets()) {
        if (secret.place == Secret::Place::File) {
            files.emplace_back(secret.name);
        }
    }
    return files;
}

/// Whoever can write to one of these can run code as the project's user.
std::vector<Path> codeOf(const Project& project) {
    const ProjectLayout& layout = project.settings().layout();
    std::vector<Path> folders = project.settings().pluginFolders();
    folders.push_back(layout.pipelinesFolder());
    std::vector<Path> paths{layout.folder, layout.settingsFile()};
    for (const Path& folder : folders) {
        paths.push_back(folder);
        paths.append_range(listFolder(folder).value_or(std::vector<fs::directory_entry>()));
    }
    return paths;
}

} // namespace

Diagnoses examinePermissions(const Project& project) {
    const ProjectLayout& layout = project.settings().layout();
    Diagnoses found{diagnose(".", tryFileSystem(layout.folder), "can be written, on a fit file system")};
    const auto doubt = [&](const Path& path, std::string message) {
        found.push_back({"permissions", (layout.folder / path).lexically_proximate(layout.folder), Doubtful,
                         std::move(message)});
    };
    for (const Path& folder : {layout.stateFolder(), layout.folder / "warehouse"}) {
        if (pathExists(folder)) {
            found.push_back(diagnose(folder.filename(), requireAccess(folder, 2), "can be written"));
        }
    }
    if (struct stat status{};
        ::stat(layout.stateFolder().c_str(), &status) == 0 && status.st_uid != ::geteuid()) {
        doubt(layout.stateFolder(), "is another user's; run commands as that user, or it may be locked out");
    }
    if (allows(layout.stateFolder(), fs::perms::group_all | fs::perms::others_all)) {
        doubt(layout.stateFolder(), "is open to other users, and holds the token and logs; chmod 700 it");
    }
    for (const Path& file : privateFilesOf(project)) {
        if (const auto opened = openFile(layout.folder / file, O_RDONLY | O_NONBLOCK); !opened) {
            found.push_back(diagnose(file, Failure(opened.error()), ""));
        } else if (allows(layout.folder / file, fs::perms::others_read)) {
            doubt(file, "is a secret that anyone may read; chmod o-r it");
        }
    }
    for (const Path& path : codeOf(project)) {
        if (allows(path, fs::perms::others_write)) {
            doubt(path, "anyone may write it, and so run commands as this project; chmod o-w it");
        }
    }
    return found;
}

} // namespace penstock
