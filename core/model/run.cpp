#include "core/model/run.h"

namespace penstock {

Result<void> RunContext::mayReplace(std::string_view target, const RunStamp& written) const {
    const bool isOlder = date < written.date || (date == written.date && !byHand && slot < written.slot);
    if (!isOlder || allows(Guard::Older)) {
        return {};
    }
    const auto later = date == written.date ? formatInstant(written.slot, zone) : formatDate(written.date);
    return fail(Error::Kind::Superseded,
                "{} was written by a later run, for {}, and this run is for {}; --allow older overwrites it",
                target, later, date == written.date ? formatInstant(slot, zone) : formatDate(date));
}

} // namespace penstock
