#include "resources/resources.h"

#include <QDirIterator>
#include <QResource>

namespace penstock {
namespace {

QString toResourcePath(std::string_view path) {
    return ":/" + QString::fromUtf8(path.data(), std::ssize(path));
}

} // namespace

std::string resource(std::string_view path) {
    return QResource(toResourcePath(path), QLocale::c()).uncompressedData().toStdString();
}

std::map<std::string, std::string> resourcesUnder(std::string_view folder) {
    std::map<std::string, std::string> files;
    const QDir root(toResourcePath(folder));
    for (QDirIterator it(root.path(), QDir::Files, QDirIterator::Subdirectories); it.hasNext();) {
        const std::string name = root.relativeFilePath(it.next()).toStdString();
        files[name] = resource(std::string(folder) + "/" + name);
    }
    return files;
}

} // namespace penstock
