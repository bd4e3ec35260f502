#pragma once

#include <span>
#include <string>
#include <vector>

namespace penstock {

/// What the help shows of the program or one of its commands, as plain data.
struct Outline {
    struct Entry {
        std::vector<std::string> spellings{}; ///< With their dashes. None for one that is only positional.
        std::string position;                 ///< Its name, if it can be given by position.
        std::string value;                    ///< What stands for an option's value. Empty for a flag.
        std::string help;
        bool isRequired = false;
    };

    std::string name;
    std::string summary;
    std::string heading;
    std::vector<Entry> arguments{};
    std::vector<Outline> commands{};
};

/// penstock(1), in roff.
std::string manualPage(const Outline& program, std::string_view version);

/// What the last of `words`, which follow the program's name, could become. Each line has one choice, and
/// perhaps a tab and its help.
std::string completions(const Outline& program, std::span<const std::string> words);

} // namespace penstock
