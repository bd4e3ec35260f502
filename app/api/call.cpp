#include "app/api/call.h"

#include "core/project/reading/yaml.h"

namespace penstock {

std::string Call::query(std::string_view name) const {
    const auto found = request.query.find(name);
    return found != request.query.end() ? found->second : "";
}

Result<std::int64_t> Call::number(std::string_view name, std::int64_t fallback) const {
    const auto inPath = names.find(name);
    const std::string text = inPath != names.end() ? inPath->second : query(name);
    const auto value = text.empty() ? fallback : parseNumber(text).value_or(-1);
    return value >= 0 ? Result<std::int64_t>(value)
                      : invalid("{} must be a whole number, not {}", name, excerpt(text));
}

Result<std::int64_t> Call::limit() const {
    constexpr std::int64_t most = 1000;
    const auto value = TRY(number("limit", 100));
    return value >= 1 && value <= most ? Result<std::int64_t>(value)
                                       : invalid("limit must be from 1 to {}", most);
}

HttpResponse reply(const Json& json, int status) {
    return {status, toText(json) + "\n"};
}

HttpResponse page(JsonArray items, std::int64_t limit, std::string_view key) {
    const Json next = std::ssize(items) == limit ? items.back().at(key) : Json();
    JsonObject json;
    json["items"] = std::move(items);
    json["next"] = next;
    return reply(std::move(json));
}

Result<RunRequest> runRequestOf(const Setting& body) {
    RunRequest request;
    if (body["date"]) {
        request.date = TRY(parseDate(body["date"].text));
    }
    for (const Setting& param : body["params"].children) {
        TRY(requirePlainText(param.text).within("parameter " + printable(param.key)));
        request.params[param.key] = param.text;
    }
    for (const std::string& name : body["allow"].texts()) {
        request.allowed.insert(TRY(choice<Guard>("allow", name)));
    }
    request.isFull = body["full"].boolean() == true;
    return request;
}

JsonArray toJson(std::span<const Problem> problems) {
    JsonArray list;
    for (const auto& [file, line, message] : problems) {
        list.push_back(JsonObject{{"file", file}, {"line", line}, {"message", message}});
    }
    return list;
}

} // namespace penstock
