#include "app/output/console.h"

#include "core/io/file.h"
#include "core/model/text.h"

#include <QByteArray>

#include <unistd.h>

namespace penstock {

Result<void> printResult(std::string_view text) {
    return writeAll(STDOUT_FILENO, text, "to standard output");
}

void printNote(std::string_view text) {
    std::ignore = writeAll(STDERR_FILENO, text, "to standard error");
}

bool canRedraw() {
    return ::isatty(STDERR_FILENO) != 0 && qgetenv("TERM") != "dumb";
}

std::string printableLines(std::string_view text, std::string_view indent) {
    std::vector<std::string> lines;
    for (const auto line : split(text, '\n')) {
        lines.push_back(printable(line));
    }
    return join(lines, fmt::format("\n{}", indent));
}

} // namespace penstock
