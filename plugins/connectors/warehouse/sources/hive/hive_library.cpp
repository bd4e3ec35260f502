#include "plugins/connectors/warehouse/sources/hive/hive_library.h"

#include <QLibrary>

#include <dlfcn.h>

namespace penstock {
namespace {

Result<const HiveFiles*> load() {
    // It lies beside our other shared libraries, wherever they are installed.
    Dl_info neighbour{};
    ::dladdr(reinterpret_cast<const void*>(&uniqueName), &neighbour);
    QLibrary library(
        QString::fromStdString(Path(neighbour.dli_fname).replace_filename("libpenstock_hive_files.so")));
    const auto entry = reinterpret_cast<decltype(&penstockHiveFiles)>(library.resolve("penstockHiveFiles"));
    if (entry == nullptr) {
        return fitForAlerts(fail("the reader of ORC files and INT96 times did not load: {}",
                                 library.errorString().toStdString()));
    }
    return entry();
}

} // namespace

Result<const HiveFiles*> hiveLibrary() {
    static const Result<const HiveFiles*> library = load();
    return library;
}

} // namespace penstock
