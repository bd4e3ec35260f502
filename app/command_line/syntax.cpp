#include "app/command_line/syntax.h"

namespace penstock {

Syntax Syntax::under(const char* heading) const {
    Syntax same = *this;
    same.m_heading = heading;
    return same;
}

Syntax Syntax::local() const {
    m_invocation->localOnly.insert(m_app);
    return *this;
}

Syntax Syntax::withJson() const {
    flag("--json", options().json, "Print JSON");
    return *this;
}

Argument Syntax::variant(const char* name, CommandFunction* function, const char* help) const {
    return onFlag(name, [&chosen = m_invocation->command, function] { chosen = function; }, help);
}

Argument Syntax::addDate(const char* help) const {
    return onOption(
               "--date", [&date = options().given.date](const std::string& text) { date = text; }, help)
        .shownAs("YYYY-MM-DD");
}

void Syntax::addParams() const {
    option("--param", options().given.params, "Set a parameter").shownAs("NAME=VALUE").repeatable();
}

void Syntax::addGuards(const char* help) const {
    option("--allow", options().given.allow, help).shownAs("GUARD").commaSeparated();
}

void Syntax::addFull() const {
    flag("--full", options().given.isFull, "Send every row of a sync, changed or not");
}

void Syntax::addLimit(const char* help) const {
    option("-n,--limit", options().limit, help).positive();
}

void Syntax::addConnection(const char* help) const {
    option("--connection", options().connection, help).shownAs("NAME");
}

} // namespace penstock
