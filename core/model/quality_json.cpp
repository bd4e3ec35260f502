#include "core/model/quality_json.h"

#include "core/model/json_fields.h"
#include "core/model/text.h"

#include <cmath>

namespace penstock {
namespace {

// The parser rounds the last digit of a fraction, so `value` is only ever written, never read back.
Json valueToJson(const Fraction& value) {
    if (const auto whole = parseNumber(value.numerator); whole && value.denominator == 1) {
        return *whole;
    }
    return std::isfinite(value.toDouble()) ? Json(value.toDouble()) : Json();
}

Reading readingFromJson(const Json& json) {
    Reading reading{.name = stringOrEmpty(json, "name"),
                    .metric = stringOrEmpty(json, "metric"),
                    .group = stringOrEmpty(json, "group"),
                    .verdict = enumAt<Verdict>(json, "verdict"),
                    .rows = numberAt<std::int64_t>(json, "rows"),
                    .message = stringOrEmpty(json, "message"),
                    .isGood = json.as_object().contains("good")};
    if (const auto denominator = numberAt<std::int64_t>(json, "denominator")) {
        reading.value = {stringAt(json, "numerator"), *denominator};
    }
    if (const Json* band = json.as_object().if_contains("band")) {
        const auto edge = [&](std::string_view key, double ifOpen) {
            return numberAt<double>(*band, key).value_or(ifOpen);
        };
        reading.band = {edge("low", -HUGE_VAL), edge("expected", NAN), edge("high", HUGE_VAL)};
    }
    return reading;
}

JsonArray sampleToJson(const Sample& sample) {
    JsonArray rows;
    for (const auto& values : sample.rows) {
        JsonObject& row = rows.emplace_back(JsonObject()).as_object();
        for (std::size_t i = 0; i < values.size(); ++i) {
            row[sample.columns[i]] = values[i] ? Json(*values[i]) : Json();
        }
    }
    return rows;
}

Sample sampleFromJson(const JsonArray& rows) {
    Sample sample;
    for (const Json& row : rows) {
        sample.columns.clear();
        auto& values = sample.rows.emplace_back();
        for (const auto& [name, value] : row.as_object()) {
            sample.columns.emplace_back(name);
            values.push_back(value.is_null() ? std::nullopt : std::optional<std::string>(value.as_string()));
        }
    }
    return sample;
}

} // namespace

JsonObject toJson(const Reading& reading) {
    JsonObject json;
    putIfSet(json, "group", reading.group);
    json["verdict"] = nameOf(reading.verdict);
    putIfSet(json, "rows", reading.rows);
    if (reading.value) {
        json["value"] = valueToJson(*reading.value);
        json["numerator"] = reading.value->numerator;
        json["denominator"] = reading.value->denominator;
    }
    if (const auto& band = reading.band) {
        JsonObject& edges = json["band"].emplace_object();
        for (const auto& [key, edge] :
             {std::pair{"low", band->low}, {"expected", band->expected}, {"high", band->high}}) {
            putIfSet(edges, key, std::isfinite(edge) ? std::optional(edge) : std::nullopt);
        }
    }
    putIfSet(json, "name", reading.name);
    putIfSet(json, "metric", reading.metric);
    putIfSet(json, "message", reading.message);
    if (reading.isGood) {
        json["good"] = true;
    }
    return json;
}

JsonObject toJson(const RuleResult& result) {
    JsonObject json{{"rule", result.rule}};
    putIfSet(json, "column", result.column);
    json["verdict"] = nameOf(result.reading.verdict);
    putIfSet(json, "rows", result.reading.rows);
    putIfSet(json, "bad", result.bad);
    json = merged(std::move(json), toJson(result.reading));
    putIfAny(json, "groups", result.groups);
    putIfSet(json, "sql", result.badRowsSql);
    if (!result.sample.rows.empty()) {
        json["sample"] = sampleToJson(result.sample);
    }
    return json;
}

RuleResult ruleResultFromJson(const Json& json) {
    const Json* sample = json.as_object().if_contains("sample");
    return {.rule = stringAt(json, "rule"),
            .column = stringOrEmpty(json, "column"),
            .reading = readingFromJson(json),
            .bad = numberAt<std::int64_t>(json, "bad"),
            .groups = listAt(json, "groups", readingFromJson),
            .badRowsSql = stringOrEmpty(json, "sql"),
            .sample = sample != nullptr ? sampleFromJson(sample->as_array()) : Sample()};
}

JsonObject toJson(const CheckDay& day) {
    JsonObject json{{"table", day.table}, {"verdict", nameOf(day.verdict)}};
    putIfSet(json, "group_by", day.grouping);
    json["readings"] = toJsonArray(day.readings);
    return json;
}

CheckDay checkDayFromJson(const Json& json) {
    return {stringAt(json, "table"), stringOrEmpty(json, "group_by"), enumAt<Verdict>(json, "verdict"),
            listAt(json, "readings", readingFromJson)};
}

} // namespace penstock
