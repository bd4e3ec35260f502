-- Times are milliseconds since 1970. States are the names that users see.

CREATE TABLE runs (
    -- Numbers are never used twice, since they name log folders.
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    pipeline   TEXT NOT NULL,
    date       TEXT NOT NULL,
    slot       INTEGER NOT NULL,
    context    TEXT NOT NULL, -- JSON: the above with the time zone, parameters and lifted guards
    trigger    TEXT NOT NULL,
    backfill   INTEGER REFERENCES backfills,
    created    INTEGER NOT NULL,
    state      TEXT NOT NULL,
    attached   INTEGER NOT NULL DEFAULT 0,
    cancelling INTEGER NOT NULL DEFAULT 0,
    definition TEXT NOT NULL DEFAULT '',
    started    INTEGER,
    ended      INTEGER,
    tally      TEXT, -- JSON: its tasks in each state, once it has ended
    has_logs   INTEGER NOT NULL DEFAULT 1
) STRICT;
CREATE INDEX runs_by_pipeline ON runs (pipeline, id);
CREATE INDEX runs_that_ran ON runs (pipeline, id) WHERE started IS NOT NULL AND ended IS NOT NULL;
CREATE INDEX runs_by_date ON runs (date, pipeline, slot);
CREATE UNIQUE INDEX one_run_per_slot ON runs (pipeline, slot) WHERE trigger = 'schedule';
CREATE INDEX runs_by_state ON runs (state, id);
CREATE INDEX runs_by_backfill ON runs (backfill, id) WHERE backfill IS NOT NULL;
CREATE INDEX runs_by_end ON runs (has_logs, ended) WHERE ended IS NOT NULL;

CREATE TABLE tasks (
    run              INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position         INTEGER NOT NULL,
    name             TEXT NOT NULL,
    state            TEXT NOT NULL,
    attempts         INTEGER NOT NULL,
    earlier_attempts INTEGER NOT NULL,
    started          INTEGER,
    ended            INTEGER,
    mark             TEXT,
    report           TEXT NOT NULL, -- JSON
    PRIMARY KEY (run, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE attempts (
    run     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    task    TEXT NOT NULL,
    number  INTEGER NOT NULL,
    started INTEGER NOT NULL,
    ended   INTEGER,
    outcome TEXT,
    message TEXT NOT NULL,
    boot    TEXT, -- The machine's boot id, until it ends
    PRIMARY KEY (run, task, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE backfills (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    parallel INTEGER NOT NULL
) STRICT;

-- Pipeline files and project settings as runs saw them, by fingerprint.
CREATE TABLE definitions (
    id       TEXT PRIMARY KEY,
    settings TEXT, -- For a pipeline file, the id of the settings that it was read with
    json     TEXT NOT NULL
) STRICT;

CREATE TABLE pipelines (
    name       TEXT PRIMARY KEY,
    paused     INTEGER NOT NULL,
    cursor     INTEGER,       -- Every slot up to here has a run or is recorded as skipped
    definition TEXT NOT NULL, -- The last without mistakes
    removed    INTEGER        -- When its file was found gone
) STRICT, WITHOUT ROWID;

CREATE TABLE skipped_slots (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    pipeline TEXT NOT NULL,
    first    INTEGER NOT NULL,
    last     INTEGER NOT NULL,
    count    INTEGER, -- NULL if there were too many to count
    reason   TEXT NOT NULL
) STRICT;
CREATE INDEX skipped_by_pipeline ON skipped_slots (pipeline, id);

CREATE TABLE audit (
    id   INTEGER PRIMARY KEY,
    json TEXT NOT NULL
) STRICT;

-- The newest is never deleted, so ids only grow.
CREATE TABLE events (
    id   INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    json TEXT NOT NULL
) STRICT;

CREATE TABLE tokens (
    name    TEXT PRIMARY KEY,
    role    TEXT NOT NULL,
    hash    TEXT NOT NULL UNIQUE, -- SHA-256
    created INTEGER NOT NULL
) STRICT;
