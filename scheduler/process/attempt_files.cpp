#include "scheduler/process/attempt_files.h"

#include "core/io/fingerprint.h"
#include "core/project/reading/yaml.h"

#include <fcntl.h>
#include <unistd.h>

namespace penstock {

constexpr std::size_t largestOutput = 64 << 10;

AttemptFiles::AttemptFiles(const ProjectLayout& layout, const AttemptId& id) {
    // The item of a for_each may hold anything. No task's own name has a `[`.
    const auto item = id.task.find('[');
    const std::string name =
        item == std::string::npos ? id.task : id.task.substr(0, item + 1) + fingerprint(id.task) + "]";
    m_stem = layout.runFolder(id.run) / fmt::format("{}.{}", name, id.number);
}

shim::StatusPlace AttemptFiles::status() const {
    const Path stem = m_stem;
    std::string key = fingerprint(stem.filename().native());
    // Spread over 256 files, so that each stays short enough to read whole.
    return {stem.parent_path() / (key.substr(0, 2) + ".status"), key};
}

Result<void> AttemptFiles::reserveOutput() const {
    const Descriptor file = TRY(openFile(output(), O_WRONLY | O_CREAT));
    const bool hasRoom =
        ::fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, largestOutput) == 0 || errno == EOPNOTSUPP;
    return hasRoom ? Result<void>() : fileFailure("write", output());
}

Result<Params> AttemptFiles::readOutputs() const {
    Params outputs;
    const std::string text =
        pathExists(output()) ? TRY(readFile(output(), largestOutput).within("$PENSTOCK_OUTPUT")) : "";
    TRY(requirePlainText(text).within("$PENSTOCK_OUTPUT"));
    int number = 0;
    const std::string lines = withPlainLineBreaks(withoutByteOrderMark(text));
    for (const auto line : split(lines, '\n')) {
        ++number;

        const auto key = line.substr(0, line.find('='));
        if (!key.empty() && key != line &&
            std::ranges::all_of(key, [](char c) { return isWordByte(c) || c == '-'; })) {
            outputs[std::string(key)] = line.substr(key.size() + 1);
        } else if (!trimmed(line).empty()) {
            return fail(
                "line {} of $PENSTOCK_OUTPUT is not KEY=VALUE, with a key of letters, digits, _ and -",
                number);
        }
    }
    return outputs;
}

std::string AttemptFiles::endOfLog(std::size_t lines, std::int64_t bytes) const {
    const auto file = openFile(log(), O_RDONLY);
    return file ? lastLines(
                      readAt(*file, std::max<off_t>(::lseek(file->get(), 0, SEEK_END) - bytes, 0), bytes),
                      lines, bytes)
                : "";
}

void AttemptFiles::discardWorkFiles() const {
    for (const Path& file : {output(), order(), progress(), result()}) {
        ::unlink(file.c_str());
    }
}

} // namespace penstock
