#include "scheduler/process/attempt_files.h"

#include <QString>

#include <fcntl.h>
#include <unistd.h>

namespace penstock {

std::string AttemptFiles::lastLogLine() const {
    const auto file = openFile(log(), O_RDONLY);
    if (!file) {
        return {};
    }
    constexpr off_t longest = 300;
    std::array<char, longest> block{};
    const off_t from = std::max<off_t>(::lseek(file->get(), 0, SEEK_END) - longest, 0);
    const auto count = std::max<ssize_t>(::pread(file->get(), block.data(), block.size(), from), 0);
    const std::string tail = QString::fromUtf8(block.data(), count).trimmed().toStdString();
    return printable(tail.substr(tail.find_last_of("\r\n") + 1));
}

void AttemptFiles::discardWorkerFiles() const {
    for (const Path& file : {order(), progress(), result()}) {
        discard(file);
    }
}

} // namespace penstock
