#pragma once

#include "core/model/json.h"
#include "tests/support/process.h"
#include "tests/support/temp_folder.h"

namespace penstock {

using Arguments = std::vector<std::string>;

/// A project in a new folder, used through the real `penstock` program.
class TestProject : public TempFolder {
public:
    TestProject() { settings(""); }

    void settings(std::string_view yaml) const { write("penstock.yaml", yaml); }
    void pipeline(const std::string& name, std::string_view yaml) const {
        write("pipelines/" + name + ".yaml", yaml);
    }

    /// `penstock -C FOLDER` and the arguments.
    Arguments command(const Arguments& arguments) const;
    Output call(const Arguments& arguments, const ProcessOptions& options = {}) const {
        return runProgram(command(arguments), options);
    }
    /// The standard output of a call that must succeed, without the last line break.
    std::string ok(const Arguments& arguments, const ProcessOptions& options = {}) const;
    /// What a call prints with `--json`, whatever its exit status.
    Json json(Arguments arguments, const ProcessOptions& options = {}) const;
    /// Waits until a task has written a process id and a line break to this file.
    pid_t awaitPid(const Path& file) const;
    /// A query's rows as CSV, without the header.
    std::string rows(const std::string& sql) const;
};

/// The text of a string, or the JSON of anything else, at a JSON pointer such as `/tasks/a/state`.
std::string at(const Json& json, std::string_view pointer);

/// A run's tasks as `a:succeeded b:failed`.
std::string statesOf(const Json& run);

} // namespace penstock
