#include "core/project/reading/monitor_formats.h"

#include "core/model/alert.h"

#include <re2/re2.h>

namespace penstock {
namespace {

/// Each list has its keys apart by spaces.
struct Keys {
    std::string_view needed;
    std::string_view optional;
};

Result<void> checkKeys(const Setting& map, const Keys& keys, std::string_view common, std::string_view what) {
    const std::string all = fmt::format("{} {} {}", keys.needed, keys.optional, common);
    for (const std::string& key : map.keys()) {
        if (!std::ranges::contains(split(all, ' '), key)) {
            return invalid("`{}` is not for {}", key, what);
        }
    }
    for (const auto key : split(keys.needed, ' ')) {
        if (!map[key]) {
            return invalid("`{}` is missing", key);
        }
    }
    return {};
}

} // namespace

Result<void> checkChannel(const Setting& channel) {
    static const std::map<std::string, Keys> byType{{"webhook", {"url", "secret headers"}},
                                                    {"slack", {"url", ""}},
                                                    {"dingtalk", {"url", "secret"}},
                                                    {"feishu", {"url", "secret"}},
                                                    {"wecom", {"url", ""}},
                                                    {"pagerduty", {"routing_key", "url"}},
                                                    {"email", {"smtp from to", "starttls user password"}}};
    const std::string& type = channel["type"].text;
    TRY(checkKeys(channel, byType.at(type), "type min_interval ca_file", "a channel of type " + type));
    for (const Setting& header : channel["headers"].children) {
        if (printable(header.text) != header.text) {
            return invalid("the header {} must be one line", header.key);
        }
    }
    return !channel["user"] == !channel["password"] ? Result<void>()
                                                    : invalid("`user` and `password` go together");
}

Result<void> checkHttpUrl(const Setting& value) {
    return RE2::FullMatch(value.text, R"((?i)https?://[^/?#\s]+([/?][^\s]*)?)")
               ? Result<void>()
               : invalid("must start with http:// or https:// and a host, and hold no space");
}

Result<void> checkSmtpUrl(const Setting& value) {
    return RE2::FullMatch(value.text, R"(smtps?://[^/?#@\s]+/?)")
               ? Result<void>()
               : invalid("is written smtp://HOST:PORT, or smtps://HOST:PORT for TLS from the start; a login "
                         "goes in `user` and `password`");
}

Result<void> checkMailbox(const Setting& value) {
    const std::string address = R"([^\s<>@,;"]+@[^\s<>@,;"]+)";
    return RE2::FullMatch(value.text, fmt::format(R"({0}|[^<>\r\n]*<{0}>)", address))
               ? Result<void>()
               : invalid("{} is not one mail address, like ops@example.com", excerpt(value.text));
}

Result<void> checkMatchers(const Setting& map) {
    const Matchers known{{"alertname", allNames<AlertKind>()}, {"severity", {"critical", "warning"}}};
    for (const auto& [label, values] : known) {
        for (const std::string& pattern : map[label].texts()) {
            const auto isMatched = [&, name = label](const std::string& value) {
                return matches({{name, {pattern}}}, {{name, value}});
            };
            if (std::ranges::none_of(values, isMatched)) {
                return invalid("no alert has the {} {}{}", label, excerpt(pattern),
                               suggestion(pattern, values));
            }
        }
    }
    return {};
}

Result<void> checkOwnLabel(const Setting& name) {
    if (name.text == "severity" || std::ranges::contains(identityLabels, name.text)) {
        return invalid("Penstock sets the label {} itself", name.text);
    }
    return RE2::FullMatch(name.text, R"([a-zA-Z_]\w*)")
               ? Result<void>()
               : invalid("{} is not a label; use the letters A to Z, digits and _", excerpt(name.text));
}

Result<void> checkProbe(const Setting& probe) {
    static const std::map<std::string, Keys> byKind{{"connection", {"connection", ""}},
                                                    {"disk", {"disk", "min_free"}},
                                                    {"run", {"run", ""}},
                                                    {"log", {"log pattern", "count window"}}};
    for (const auto& [kind, keys] : byKind) {
        if (probe[kind]) {
            return checkKeys(probe, keys, "min max every timeout failures severity labels enabled",
                             "a `" + kind + "` probe");
        }
    }
    return probe["enabled"].boolean() == false
               ? Result<void>()
               : invalid("needs one of `connection`, `disk`, `run` and `log`");
}

} // namespace penstock
