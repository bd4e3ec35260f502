#include "core/project/reading/settings_reader.h"

#include "core/project/reading/formats.h"
#include "core/project/reading/schema.h"

namespace penstock {
namespace {

void checkConnection(Setting connection, const Formats& formats, Problems& problems) {
    const std::string name = "connections." + printable(connection.key);
    const Setting type = connection["type"];
    if (!type.isScalar()) {
        return;
    }
    const auto isBuiltIn = [](std::string_view text) {
        return text == warehouseConnection || text == embeddedConnection;
    };
    if ((isBuiltIn(connection.key) || isBuiltIn(type.text)) && type.text != connection.key) {
        problems.add(type.line,
                     name +
                         ": `warehouse` and `embedded` are built in, each as the one connection of its type");
        return;
    }
    const auto known = formats.extensions.connectionTypes.find(type.text);
    if (known == formats.extensions.connectionTypes.end()) {
        std::string message = fmt::format("{}: no plugin offers the type {}{}", name, excerpt(type.text),
                                          suggestion(type.text, keysOf(formats.extensions.connectionTypes)));
        for (const auto& reason : formats.extensions.unreadable) {
            message += " (" + reason + ")";
        }
        problems.add(type.line, message);
        return;
    }
    std::erase_if(connection.children, [](const Setting& entry) { return entry.key == "type"; });
    SchemaChecker(known->second.schema, formats, problems).check(connection, known->second.schema, name);
}

void checkSources(const Setting& sources, Problems& problems) {
    std::set<std::string> seen;
    for (const Setting& source : sources.children) {
        const std::string name = "sources." + printable(source.key);
        const std::string folded = toLower(source.key);
        if (!seen.insert(folded.starts_with("main.") ? folded.substr(5) : folded).second) {
            problems.add(source.line, name + ": another source has this name; SQL ignores case");
        }
        if (folded.starts_with("tmp.")) {
            problems.add(source.line, name + ": schema tmp is for the tables of a single run");
        }
        if (source["header"].boolean() == false && source["columns"].children.empty()) {
            problems.add(source["header"].line,
                         name + ": without a header, `columns` must list every column in order");
        }
        if (source["format"].text == "hive-text" && source["columns"].children.empty()) {
            problems.add(source["format"].line,
                         name + ": hive-text has no header, so `columns` must list every column in order");
        }
    }
}

// Other stores ignore these settings, so that a table can move by changing its `store` alone.
void checkPlacement(const ProjectSettings& settings, const Setting& entry, const std::string& name,
                    Problems& problems) {
    const auto clusters = settings.connections()[entry["store"].text]["clusters"].keys();
    if (const Setting& home = entry["cluster"];
        home && !clusters.empty() && !std::ranges::contains(clusters, home.text)) {
        problems.add(home.line, fmt::format("{}: its store has no cluster {}{}", name, excerpt(home.text),
                                            suggestion(home.text, clusters)));
    }
    if (const Setting& misfit = entry[entry["key_format"].text == "salted" ? "split_keys" : "regions"]) {
        problems.add(misfit.line,
                     name + ": salted keys are divided by `regions`, and others by `split_keys`");
    }
}

bool isSqlDatabase(const ProjectSettings& settings, const Extensions& extensions, const std::string& store) {
    const auto type = extensions.connectionTypes.find(settings.connections()[store]["type"].text);
    return type != extensions.connectionTypes.end() && type->second.loadsTables && type->second.storesRows;
}

// Two entries over the same rows would each delete the other's.
void checkServedTables(const ProjectSettings& settings, const Extensions& extensions, Problems& problems) {
    std::map<std::tuple<std::string, std::string, std::string>, std::string> owners;
    for (const Setting& entry : settings.file()["served"].children) {
        const std::string name = "served." + printable(entry.key);
        checkPlacement(settings, entry, name, problems);
        const bool isSql = isSqlDatabase(settings, extensions, entry["store"].text);
        if (isSql && entry["ttl"]) {
            problems.add(entry["ttl"].line,
                         name + ": the rows of a SQL table do not expire, so it takes no `ttl`");
        }
        if (isSql && entry["key_format"].textOr("plain") != "plain") {
            problems.add(entry["key_format"].line,
                         name + ": a SQL table is read by its own columns, so it takes no `key_format`");
        }
        const Setting& cache = entry["cache"]["connection"];
        if (const std::string& type = settings.connections()[cache.text]["type"].text;
            !type.empty() && type != "memcached" && type != "redis") {
            problems.add(cache.line, fmt::format("{}: a cache is Memcached or Redis, and {} is {}", name,
                                                 cache.text, type));
        }
        if (entry.key.contains('*') && entry["table"]) {
            problems.add(entry["table"].line,
                         name + ": a pattern covers many tables, so it takes no `table`");
        } else if (const auto table = settings.servedTable(entry.key)) {
            const auto [owner, isNew] =
                owners.try_emplace({table->store, table->storeName, isSql ? "" : table->family}, entry.key);
            const auto namesake = settings.servedTable(table->storeName);
            const bool sharesWithNamesake =
                table->storeName != table->name && namesake && namesake->store == table->store &&
                namesake->storeName == table->storeName && (isSql || namesake->family == table->family);
            if (!isNew || sharesWithNamesake) {
                problems.add(entry.line, fmt::format("{}: {} has the same store{}", name,
                                                     isNew ? table->storeName : owner->second,
                                                     isSql ? " and table" : ", table and family"));
            }
        }
    }
}

void checkCounters(const ProjectSettings& settings, const Extensions& extensions, Problems& problems) {
    std::set<std::string> seen;
    for (const Setting& entry : settings.file()["counters"].children) {
        const std::string name = "counters." + printable(entry.key);
        const Setting& store = entry["store"];
        checkPlacement(settings, entry, name, problems);
        if (!seen.insert(toLower(entry.key)).second) {
            problems.add(entry.line, name + ": another counter has this name; the archive ignores case");
        }
        if (isSqlDatabase(settings, extensions, store.text) ||
            settings.connections()[store.text]["type"].text == "memcached") {
            problems.add(store.line, name + ": counters are kept in the embedded store, Redis or HBase");
        }
        for (const char* const key : {"key", "metric", "dimensions", "sum"}) {
            if (entry["distinct"] && std::ranges::contains(entry[key].texts(), entry["distinct"].text)) {
                problems.add(entry[key].line,
                             fmt::format("{}: the `distinct` field cannot be in `{}` too, where anyone could "
                                         "query its values",
                                         name, key));
            }
        }
    }
}

} // namespace

std::set<Secret> checkSettings(const ProjectSettings& settings, const Extensions& extensions,
                               Problems& problems, std::set<Secret>& allSecrets) {
    static const Setting schema = builtInSchema("project");
    std::set<Secret> secrets;
    const Formats formats{settings, extensions, {.assumeParams = true}, secrets};
    SchemaChecker(schema, Formats{settings, extensions, formats.values, allSecrets}, problems)
        .check(settings.file(), schema, "");
    for (const Setting& connection : settings.file()["connections"].children) {
        checkConnection(connection, formats, problems);
    }
    checkSources(settings.sources(), problems);
    checkServedTables(settings, extensions, problems);
    checkCounters(settings, extensions, problems);
    allSecrets.insert(secrets.begin(), secrets.end());
    return secrets;
}

} // namespace penstock
