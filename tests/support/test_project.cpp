#include "tests/support/test_project.h"

#include "core/model/text.h"

namespace penstock {

Arguments TestProject::command(const Arguments& arguments) const {
    Arguments whole{PENSTOCK_PROGRAM, "-C", path()};
    whole.insert(whole.end(), arguments.begin(), arguments.end());
    return whole;
}

std::string TestProject::ok(const Arguments& arguments, const ProcessOptions& options) const {
    const Output output = call(arguments, options);
    if (output.status != 0) {
        throw std::runtime_error(fmt::format("penstock {} ended with {}: {}{}", join(arguments, " "),
                                             output.status, output.out, output.err));
    }
    return output.out.substr(0, output.out.size() - 1);
}

Json TestProject::json(Arguments arguments, const ProcessOptions& options) const {
    arguments.emplace_back("--json");
    const Output output = call(arguments, options);
    auto parsed = parseJson(output.out);
    if (!parsed) {
        throw std::runtime_error(
            fmt::format("penstock {} printed no JSON: {}{}", join(arguments, " "), output.out, output.err));
    }
    return std::move(*parsed);
}

pid_t TestProject::awaitPid(const Path& file) const {
    waitUntil(file.native() + " is written", [&] { return has(file) && read(file).ends_with('\n'); });
    return std::stoi(read(file));
}

std::string TestProject::rows(const std::string& sql) const {
    const std::string csv = ok({"query", sql, "--format", "csv"});
    const auto headerEnd = csv.find('\n');
    return headerEnd == std::string::npos ? "" : csv.substr(headerEnd + 1);
}

std::string at(const Json& json, std::string_view pointer) {
    boost::json::error_code missing;
    const Json* value = json.find_pointer(pointer, missing);
    if (value == nullptr) {
        throw std::runtime_error(fmt::format("there is no {} in {}", pointer, toText(json)));
    }
    return value->is_string() ? std::string(value->as_string()) : toText(*value);
}

std::string statesOf(const Json& run) {
    std::vector<std::string> states;
    for (const auto& [name, task] : run.at("tasks").as_object()) {
        states.push_back(std::string(name) + ":" + at(task, "/state"));
    }
    return join(states, " ");
}

} // namespace penstock
