#include "app/worker/sql_wait.h"

#include "core/io/sleep.h"
#include "core/model/log.h"
#include "core/model/text.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;

Result<bool> holds(const Setting& wait, Host& host) {
    SqlEngine& engine = *TRY(host.sqlEngine(wait["connection"].text));
    const auto reader = TRY(engine.query(TRY(host.renderSql(wait["sql"].text, engine.dialect()))));
    const auto batch = TRY(reader->next());
    if (!batch || batch->rowCount() == 0) {
        return false;
    }
    const std::string value = textRow(reader->columns(), *batch, 0).at(0).value_or("false");
    const auto number =
        reader->columns().front().codec.isNumber() ? parseNumber<double>(value) : std::nullopt;
    if (!number && value != "true" && value != "false") {
        return invalid("the SQL of a wait must give true, false or a number, not {}", excerpt(value));
    }
    return number ? *number != 0 : value == "true";
}

} // namespace

Result<void> waitForSql(const Setting& wait, const std::function<std::unique_ptr<Host>()>& newHost,
                        const std::stop_token& stop) {
    std::string lastSeen;
    for (Duration pause = 500ms; !stop.stop_requested(); pause = std::min<Duration>(pause * 6 / 5, 30s)) {
        const auto result = holds(wait, *newHost());
        if (result ? *result : result.error().kind == Error::Kind::Invalid) {
            return result ? Result<void>() : Failure(result.error());
        }
        if (std::string seen = result ? "it gives false" : result.error().message; seen != lastSeen) {
            log::info("not yet: {}", seen);
            lastSeen = std::move(seen);
        }
        sleepFor(wait["every"].duration().value_or(pause), stop);
    }
    return fail(Error::Kind::Cancelled, "cancelled");
}

} // namespace penstock
