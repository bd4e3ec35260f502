#include "tests/support/temp_folder.h"

#include "tests/support/results.h"

namespace penstock {

TempFolder::TempFolder()
    : m_path(std::filesystem::temp_directory_path() / ("penstock it's a=[b] " + uniqueName())) {
    must(createFolders(m_path));
}

TempFolder::~TempFolder() {
    discard(m_path);
}

Path TempFolder::write(const Path& name, std::string_view bytes) const {
    Path file = m_path / name;
    must(createFolders(file.parent_path()));
    must(writeFile(file, bytes));
    return file;
}

std::string TempFolder::read(const Path& name) const {
    return must(readFile(m_path / name));
}

} // namespace penstock
