#include "app/commands/commands.h"
#include "core/model/run_json.h"
#include "core/model/text.h"
#include "core/project/reading/yaml.h"

namespace penstock {

Result<std::optional<Date>> RunArguments::parsedDate() const {
    if (!date) {
        return std::nullopt;
    }
    return TRY(parseDate(*date).within("--date"));
}

Result<Params> RunArguments::parsedParams() const {
    Params parsed;
    for (const std::string& text : params) {
        TRY(requirePlainText(text).within("--param"));
        const auto equals = text.find('=');
        if (equals == std::string::npos) {
            return invalid("--param takes NAME=VALUE, not {}", excerpt(text));
        }
        parsed[text.substr(0, equals)] = text.substr(equals + 1);
    }
    return parsed;
}

Result<TemplateValues> RunArguments::templateValues(const TimeZone& zone) const {
    RunContext moment;
    moment.zone = zone;
    moment.params = TRY(parsedParams());
    const auto day = TRY(parsedDate());
    moment.slot = day ? startOfDay(*day, zone) : currentInstant();
    moment.date = dateAt(moment.slot, zone);
    return TemplateValues::of(moment);
}

Result<JsonObject> RunArguments::toBody() const {
    JsonObject body{{"allow", JsonArray(allow.begin(), allow.end())}};
    if (const auto parsed = TRY(parsedDate())) {
        body["date"] = formatDate(*parsed);
    }
    if (isFull) {
        body["full"] = true;
    }
    if (!params.empty()) {
        body["params"] = paramsToJson(TRY(parsedParams()));
    }
    return body;
}

} // namespace penstock
