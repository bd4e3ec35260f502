#include "core/model/text.h"
#include "plugins/connectors/database/server_sql.h"
#include "plugins/connectors/postgres/postgres_driver.h"

namespace penstock {
namespace {

using Kind = ColumnType::Kind;

class PostgresDialect final : public Dialect {
public:
    std::string cast(std::string_view value, const ColumnType& type) const override {
        switch (type.kind) {
        case Kind::String:
            return fmt::format("(CAST({} AS text) COLLATE \"C\")", value);
        case Kind::Float:
            return fmt::format("CAST({} AS real)", value);
        case Kind::Double:
            return fmt::format("CAST({} AS double precision)", value);
        default:
            return Dialect::cast(value, type);
        }
    }

    std::string tryCast(std::string_view text, const ColumnType& type) const override {
        return guardedCast(*this, text, type);
    }

    std::string isNaN(std::string_view number) const override { return fmt::format("({} = 'NaN')", number); }

    std::string matches(std::string_view text, std::string_view regex) const override {
        // Here `\b` would be a backspace, and a dot would match a line break.
        static constexpr auto respellings = std::to_array<Respelling>(
            {{"\\b", "\\y"}, {"\\B", "\\Y"}, {"\\z", "\\Z"}, {".", "[^\\n]", "", 's'}});
        return fmt::format("({} ~ {})", cast(text, {}), quoteString(respelt(regex, respellings)));
    }

    std::string epochMillis(std::string_view instant) const override {
        return fmt::format("floor(1000 * extract(epoch FROM least(greatest({}, TIMESTAMPTZ '0001-01-02'), "
                           "TIMESTAMPTZ '9999-12-31')))",
                           instant);
    }

    std::string digest(std::span<const std::string> values) const override {
        return "(" + join(values, ", ") + ")";
    }

    std::string countTaken(std::string_view integer, std::int64_t /*low*/,
                           std::int64_t /*high*/) const override {
        return fmt::format("count(DISTINCT {})", integer);
    }

    bool hashesNotIn() const override { return false; }
};

} // namespace

const Dialect& postgresDialect() {
    static const PostgresDialect dialect;
    return dialect;
}

} // namespace penstock
