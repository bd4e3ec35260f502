#include "tests/bench/measure.h"
#include "tests/support/test_project.h"

namespace penstock {

void benchCommands() {
    const TestProject project;
    discard(project.path() / "penstock.yaml");
    project.ok({"init", "--example", "morning"});
    for (int i = 0; i < 99; ++i) {
        const std::string name = fmt::format("feed{}", i);
        project.pipeline(name,
                         "tasks: {a: {run: 'true'}, b: {run: 'true'}, c: {needs: [a, b], run: 'true'}}");
        project.ok({"run", name});
    }
    const auto command = [&](const std::string& name, const Arguments& arguments) {
        return Contender{"penstock " + name, [&project, arguments] { return project.call(arguments); }};
    };
    fmt::print("commands: the example among 100 pipelines that have run\n");
    const auto results = measure({{"floor: starting /bin/true", [] { return runProgram({"/bin/true"}); }},
                                  command("run morning", {"run", "morning"}),
                                  command("status", {"status"}),
                                  command("runs", {"runs", "morning"}),
                                  command("get", {"get", "bi.user_profile", "7_1"}),
                                  command("validate", {"validate"}),
                                  command("query", {"query", "SELECT count(*) FROM bi.user_profile"})},
                                 21);
    reportAtMost("status", 1000 * results[2].seconds, 30, "ms");
}

} // namespace penstock
