#include "app/command_line/syntax.h"

namespace penstock {
namespace {

void declareQuery(const Syntax& query) {
    Options& options = query.options();
    query.option("SQL", options.sql).required();
    query.addConnection();
    query.option("--format", options.format, "table, csv or jsonl").shownAs("FORMAT");
    query.onFlag("--json", [&options] { options.format = "jsonl"; }, "The same as --format jsonl");
    query.addDate("The date in the paths of sources; by default today");
    query.addParams();
}

void declareGet(const Syntax& get) {
    Options& options = get.options();
    get.option("TABLE", options.table).required();
    get.option("KEY", options.key, "The key's columns, joined by _").required();
    get.option("--columns", options.columns, "Print only these").shownAs("A,B").commaSeparated();
    get.flag("--json", options.json).hidden();
    get.flag("--null", options.isNullIfMissing, "Print null for a missing row, and succeed");
}

void declareVouch(const Syntax& vouch) {
    vouch.option("TABLE", vouch.options().table).required();
    vouch
        .option("--cluster", vouch.options().to, "The cluster whose copy is whole; by default the one in use")
        .shownAs("NAME");
}

void declareTransfer(const Syntax& transfer) {
    Options& options = transfer.options();
    transfer.option("FROM,--from", options.from, "A table").shownAs("TABLE");
    transfer.option("TO,--to", options.to, "The target; by default the one named as FROM").shownAs("TABLE");
    transfer.option("--query", options.sql, "Load its rows instead of a table's")
        .shownAs("SQL")
        .excludes("--from");
    transfer.addConnection("The source's; by default the warehouse");
    for (const auto& [option, setting, help] :
         {std::tuple{"--to-connection", "connection",
                     "TO is a SQL table of this connection, and not a served one"},
          {"--mode", "mode", "sync or upsert; for a SQL table replace, upsert or append"},
          {"--key", "key", "A SQL table's key, as a,b"},
          {"--partition", "partition", "Replace just this part of a SQL table, as dt=2024-01-01,city=sh"},
          {"--max-delete", "max_delete", "The most that it may delete; by default 50%"},
          {"--tolerate", "tolerate", "How many rows may be unwritable, as 5 or 0.1%"},
          {"--rate", "rate", "At most this fast, as 50000/s or 10MB/s"},
          {"--max-latency", "max_latency", "Slow down to keep reads within this, as 2ms or 2x"}}) {
        transfer.onOption(
            option, [&options, setting](const std::string& text) { options.transfer[setting] = text; }, help);
    }
    transfer.flag("--dry-run", options.isDryRun, "Count what would change, and write nothing");
    transfer.addDate("The rows' date; by default today");
    transfer.addParams();
    transfer.addGuards();
    transfer.addFull();
}

void declareAdvise(const Syntax& advise) {
    Options& options = advise.options();
    advise.option("TABLE", options.table).required();
    advise.addConnection();
    advise.option("--key", options.columns, "By default the served table's, or the first column")
        .shownAs("A,B")
        .commaSeparated();
    advise.flag("--paging,--counts", options.needsPaging, "Applications need pages, counts or filters");
    advise.flag("--low-latency", options.needsLowLatency, "They need the tightest latency at any size");
    advise.flag("--full", options.given.isFull, "Measure every row of a large table");
    advise.addDate("The date in the paths of sources; by default today");
    advise.addParams();
}

} // namespace

void addDataCommands(const Syntax& program) {
    declareQuery(program.command("query", "Run SQL, and print its rows", queryCommand).local());
    declareGet(program.command("get", "Print a served row as JSON", getCommand).local());
    declareVouch(
        program.command("vouch", "Accept a served table as whole, after its store lost rows", vouchCommand)
            .local());
    declareTransfer(program.command("transfer", "Load a served table or a SQL table now", transferCommand)
                        .local()
                        .withJson());
    declareAdvise(program.command("advise", "Measure a table, and recommend a store", adviseCommand)
                      .local()
                      .withJson());
}

} // namespace penstock
