#include "app/api/routes.h"
#include "core/model/alert_json.h"
#include "monitor/probes/probe_spec.h"

namespace penstock::routes {
namespace {

Result<JsonArray> samplesOf(const std::string& probe, Instant before, std::int64_t limit, const Call& call) {
    const TimeZone zone = call.project.settings().zone();
    JsonArray items;
    for (const ProbeSample& sample : TRY(call.state.probes().samples(probe, before, limit))) {
        JsonObject json{{"time", formatInstant(sample.time, zone)},
                        {"ok", sample.problem.empty()},
                        {"figures", figuresToJson(sample.figures)}};
        putIfSet(json, "problem", sample.problem);
        items.push_back(std::move(json));
    }
    return items;
}

} // namespace

Answer listProbes(const Call& call) {
    JsonArray items;
    for (const ProbeSpec& probe : ProbeSpec::allOf(call.project.settings())) {
        const JsonArray last = TRY(samplesOf(probe.name, Instant::max(), 1, call));
        items.push_back(JsonObject{
            {"probe", probe.name}, {"kind", probe.kind}, {"last", last.empty() ? Json() : last.front()}});
    }
    return page(std::move(items), -1, "probe");
}

Answer getProbeHistory(const Call& call) {
    const std::string& name = call.names.at("name");
    std::vector<std::string> names;
    std::ranges::transform(ProbeSpec::allOf(call.project.settings()), std::back_inserter(names),
                           &ProbeSpec::name);
    if (!std::ranges::contains(names, name)) {
        return fail(Error::Kind::NotFound, "there is no probe {}{}", excerpt(name), suggestion(name, names));
    }
    const auto limit = TRY(call.limit());
    const Instant before = call.query("before").empty()
                               ? Instant::max()
                               : TRY(parseInstant(call.query("before")).within("before"));
    return page(TRY(samplesOf(name, before, limit, call)), limit, "time");
}

} // namespace penstock::routes
