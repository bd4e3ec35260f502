#include "monitor/probes/findings.h"

#include "core/model/alert_json.h"
#include "core/model/limit.h"

namespace penstock {

std::string Findings::toText() const {
    return penstock::toText(
        JsonObject{{"problem", problem}, {"figures", figuresToJson(figures)}, {"memory", memory}});
}

Result<Findings> Findings::fromText(std::string_view text) {
    return readJson(text, [](const Json& json) {
        return Findings{stringAt(json, "problem"), figuresFromJson(json.at("figures")),
                        stringAt(json, "memory")};
    });
}

Result<Findings> lookAtDisk(const Path& path, const std::string& minFree) {
    std::error_code error;
    const auto space = std::filesystem::space(path, error);
    if (error) {
        return fileFailure("measure", path, error.value());
    }
    const auto free = static_cast<std::int64_t>(space.available);
    const auto size = std::max<std::int64_t>(static_cast<std::int64_t>(space.capacity), 1);
    const bool isLow = minFree.ends_with('%') ? std::is_lt(TRY(Limit::parse(minFree)).compare(free, size))
                                              : free < TRY(parseSize(minFree));
    return Findings{
        isLow ? fmt::format("the disk of {} has {} free of {}, below the min_free of {}", path.native(),
                            formatSize(free), formatSize(size), minFree)
              : "",
        {{"free_bytes", free}, {"free_share", static_cast<double>(free) / static_cast<double>(size)}}};
}

Figures figuresIn(std::string_view output) {
    constexpr std::size_t mostFigures = 50;
    constexpr std::size_t longestName = 100;
    Figures figures;
    for (const auto line : split(withoutByteOrderMark(output), '\n')) {
        const auto parts = split(line, '=');
        const auto name = trimmed(parts.front());
        const bool isName =
            !name.empty() && name.size() <= longestName &&
            std::ranges::all_of(name, [](char c) { return isLetter(c) || isDigit(c) || c == '_'; });
        if (const auto value = parts.size() == 2 && isDecimalNumber(trimmed(parts[1]))
                                   ? parseNumber<double>(trimmed(parts[1]))
                                   : std::nullopt;
            value && isName && figures.size() < mostFigures) {
            figures[std::string(name)] = *value;
        }
    }
    return figures;
}

} // namespace penstock
