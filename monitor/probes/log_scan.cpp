#include "monitor/probes/log_scan.h"

#include "core/io/fingerprint.h"
#include "core/model/json_fields.h"

#include <fcntl.h>
#include <re2/re2.h>
#include <sys/stat.h>

namespace penstock {
namespace {

using namespace std::chrono_literals;

/// Just after the last whole line that was read.
struct Place {
    std::uint64_t inode = 0;
    std::int64_t offset = 0;
    std::string before{}; ///< A fingerprint of the bytes that lead up to it.
};

struct LogFile {
    Descriptor descriptor;
    std::uint64_t inode = 0;
    std::int64_t size = 0;
    std::pair<std::int64_t, std::int64_t> modified{};

    static Result<LogFile> open(const Path& path) {
        Descriptor file = TRY(openFile(path, O_RDONLY | O_NONBLOCK));
        struct stat status{};
        if (::fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) {
            return fail("{} is not a file", path.native());
        }
        return LogFile{
            std::move(file), status.st_ino, status.st_size, {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}};
    }

    Place placeAt(std::int64_t offset) const {
        const auto count = std::min<std::int64_t>(offset, 256);
        return {inode, offset, fingerprint(readAt(descriptor, offset - count, count))};
    }
    bool leadsUpTo(const Place& place) const {
        return size >= place.offset && placeAt(place.offset).before == place.before;
    }
};

struct Matches {
    const RE2& pattern;
    std::int64_t count = 0;
    std::string last{};
    std::int64_t bytesLeft = 256 << 20; ///< The rest waits for the next look.

    /// Gives the offset reached. Only a file that is finished may end without a line break.
    std::int64_t read(const LogFile& file, std::int64_t offset, bool isFinished) {
        constexpr std::size_t longestLine = 1 << 20;
        while (offset < file.size && (bytesLeft > 0 || isFinished)) {
            std::string block = readAt(file.descriptor, offset, longestLine);
            if (const auto end = block.find_last_of("\r\n");
                end != std::string::npos || (block.size() < longestLine && !isFinished)) {
                block.resize(end + 1);
            }
            if (block.empty()) {
                break;
            }
            const std::string lines =
                replaceAll(offset == 0 ? withoutByteOrderMark(block) : block, "\r", "\n");
            for (const auto line : split(lines, '\n')) {
                if (!line.empty() && RE2::PartialMatch({line.data(), line.size()}, pattern)) {
                    ++count;
                    last = line;
                }
            }
            offset += std::ssize(block);
            bytesLeft -= std::ssize(block);
        }
        return offset;
    }
};

/// The file that holds `place` now, and then those that were rotated after it.
std::vector<LogFile> rotatedSince(const Place& place, const Path& log, std::uint64_t current) {
    std::vector<LogFile> files;
    for (const auto& entry :
         listFolder(log.parent_path()).value_or(std::vector<std::filesystem::directory_entry>())) {
        const std::string name = entry.path().filename();
        const bool isNamedAlike =
            name.starts_with(log.filename().native()) ||
            (name.starts_with(log.stem().native()) && name.size() > log.stem().native().size() + 1 &&
             isDigit(name[log.stem().native().size() + 1]));
        const bool isPacked =
            std::ranges::contains(std::array{".gz", ".bz2", ".xz", ".zst", ".zip"}, entry.path().extension());
        if (auto file = isNamedAlike && !isPacked ? LogFile::open(entry.path()) : Failure(Error{});
            file && file->inode != current) {
            files.push_back(std::move(*file));
        }
    }
    std::ranges::sort(files, {}, &LogFile::modified);
    auto found = std::ranges::find_if(
        files, [&](const LogFile& file) { return file.inode == place.inode && file.leadsUpTo(place); });
    for (auto copy = files.end(); found == files.end() && place.offset > 0 && copy != files.begin();) {
        found = (--copy)->leadsUpTo(place) ? copy : found;
    }
    files.erase(files.begin(), found);
    // Times of change are coarse, and a file with an equal one is far likelier to be older.
    while (files.size() > 1 && files[1].modified == files[0].modified) {
        files.erase(files.begin() + 1);
    }
    return files;
}

} // namespace

Result<Findings> scanLog(const Setting& probe, std::string_view memory, Instant now) {
    const Path path = std::filesystem::absolute(probe["log"].text);
    const std::string subject = path.native() + "\n" + probe["pattern"].text;
    Setting past = settingFromJson(parseJson(memory).value_or(Json()));
    past = past["subject"].text == subject ? past : Setting();

    const RE2 pattern(probe["pattern"].text);
    Matches matches{pattern, 0, past["last"].text};
    Place place{parseNumber<std::uint64_t>(past["inode"].text).value_or(0),
                past["offset"].integer().value_or(0), past["before"].text};
    // Between a rotation and the next line there may be no log.
    const auto file = LogFile::open(path);
    if (file && !past) {
        place = file->placeAt(file->size);
    } else if (file) {
        const bool isRotated = file->inode != place.inode || !file->leadsUpTo(place);
        const auto rotated = isRotated ? rotatedSince(place, path, file->inode) : std::vector<LogFile>();
        // Until a program reopens its log, it goes on writing to the renamed one.
        const bool staysBehind =
            file->size == 0 && rotated.size() == 1 && rotated.front().inode == place.inode;
        if (isRotated && !staysBehind) {
            for (const LogFile& old : rotated) {
                matches.read(old, std::exchange(place.offset, 0), true);
            }
            place.offset = 0;
        }
        const LogFile& current = staysBehind ? rotated.front() : *file;
        place = current.placeAt(matches.read(current, place.offset, false));
    }
    const Instant lastSeen = file ? now : Instant(Duration(past["there"].integer().value_or(0)));

    const Duration window = probe["window"].duration().value_or(5min);
    std::int64_t count = matches.count;
    JsonObject seen;
    for (const Setting& look : past["seen"].children) {
        if (now - Instant(Duration(parseNumber(look.key).value_or(0))) < window) {
            seen[look.key] = look.integer().value_or(0);
            count += look.integer().value_or(0);
        }
    }
    if (matches.count > 0) {
        seen[std::to_string(now.time_since_epoch().count())] = matches.count;
    }
    // Secrets are masked later, so a cut here could leave half of one.
    const std::string last = matches.last.size() <= 2000 ? matches.last : "(a very long line)";

    Findings findings{.figures = {{"matches", count}}};
    findings.memory = toText(JsonObject{{"subject", subject},
                                        {"inode", std::to_string(place.inode)},
                                        {"offset", place.offset},
                                        {"before", place.before},
                                        {"seen", std::move(seen)},
                                        {"last", last},
                                        {"there", lastSeen.time_since_epoch().count()}});
    if (count >= probe["count"].integer().value_or(1)) {
        findings.problem = fmt::format("{} in {} matched {} within {}\nThe last: {}", counted(count, "line"),
                                       probe["log"].text, excerpt(probe["pattern"].text),
                                       formatDuration(window), printable(last));
    } else if (!file && (place.inode == 0 || pathExists(path) || now - lastSeen > window)) {
        findings.problem = file.error().message;
    }
    return findings;
}

} // namespace penstock
