#include "plugins/connectors/hive_files/conversions.h"

namespace penstock {
namespace {

template <typename Work, typename... Arguments>
auto withoutExceptions(Work work, const Arguments&... arguments) -> decltype(work(arguments...)) {
    try {
        return work(arguments...);
    } catch (const std::exception& exception) {
        return fail("{}", exception.what());
    }
}

class ArrowHiveFiles final : public HiveFiles {
public:
    Result<OrcOutline> outlineOrc(const Path& orc) const override {
        return withoutExceptions(readOrcOutline, orc);
    }
    Result<void> writeOrcColumns(const Path& orc, std::span<const std::string> names,
                                 const Path& parquet) const override {
        return withoutExceptions(writeOrcAsParquet, orc, names, parquet, false, std::stop_token());
    }
    Result<void> convertOrc(const Path& orc, std::span<const std::string> names, const Path& parquet,
                            const std::stop_token& stop) const override {
        return withoutExceptions(writeOrcAsParquet, orc, names, parquet, true, stop);
    }
    Result<void> copyIfInexactInt96(const Path& parquet, const Path& copy,
                                    const std::stop_token& stop) const override {
        return withoutExceptions(rewriteInexactInt96, parquet, copy, stop);
    }
};

} // namespace
} // namespace penstock

const penstock::HiveFiles* penstockHiveFiles() {
    static const penstock::ArrowHiveFiles files;
    return &files;
}
