#include "plugins/connectors/database/session.h"

#include "core/model/text.h"

namespace penstock {

Result<std::vector<std::string>> Session::list(const std::string& sql) {
    std::vector<std::string> values;
    for (const TextRow& row : TRY(ask(sql))) {
        values.push_back(row.at(0).value_or(""));
    }
    return values;
}

Result<std::int64_t> Session::count(const std::string& sql) {
    return parseNumber(TRY(list(sql)).at(0)).value_or(0);
}

Result<void> Session::runScript(const std::string& sql) {
    release();
    if (const auto done = run(sql); !done) {
        cleanUp("ROLLBACK");
        return Failure(done.error());
    }
    if (!isInTransaction()) {
        return {};
    }
    cleanUp("ROLLBACK");
    return fitForAlerts(invalid("a transaction was begun and not committed, so it was rolled back"));
}

Result<void> Session::hold(std::span<const std::string> changes) {
    if (m_isHolding && changes.empty()) {
        return {};
    }
    release();
    const auto opened = [&]() -> Result<void> {
        TRY(run(snapshotSql(changes.empty())));
        for (const std::string& sql : changes) {
            TRY(run(sql));
        }
        TRY(run("SAVEPOINT held"));
        return {};
    }();
    m_isHolding = opened.has_value();
    if (!opened) {
        cleanUp("ROLLBACK");
    }
    return opened;
}

void Session::release() {
    if (std::exchange(m_isHolding, false)) {
        cleanUp("ROLLBACK");
    }
}

Result<Login> Login::of(const ConnectionContext& context, int usualPort) {
    const Setting& settings = context.settings;
    std::string password = settings["password"] ? TRY(context.readSecret(settings["password"])) : "";
    return Login{settings["host"].text, static_cast<int>(settings["port"].integer().value_or(usualPort)),
                 settings["user"].text, std::move(password), settings["database"].text};
}

Failure serverFailure(Error::Kind kind, std::string_view server, std::string_view code,
                      std::string_view text) {
    const std::string source = fmt::format("{} error {}", server, code);
    std::string message = fmt::format("{}: {}", source, validUtf8(trimmed(text)));
    std::string redacted = kind == Error::Kind::Invalid || kind == Error::Kind::NotFound
                               ? message
                               : source + "; its text may quote rows, and so is only in the log";
    return Failure({kind, std::move(message), std::move(redacted)});
}

} // namespace penstock
