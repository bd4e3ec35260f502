#pragma once

#include "core/io/file.h"

namespace penstock {

/// A new folder, removed with the object. Its name holds characters that careless quoting would trip over.
class TempFolder {
public:
    TempFolder();
    TempFolder(TempFolder&&) = delete;
    ~TempFolder();

    const Path& path() const { return m_path; }
    /// Writes a file below the folder, making the folders on the way, and returns its path.
    Path write(const Path& name, std::string_view bytes) const;
    std::string read(const Path& name) const;
    bool has(const Path& name) const { return pathExists(m_path / name); }

private:
    Path m_path;
};

} // namespace penstock
