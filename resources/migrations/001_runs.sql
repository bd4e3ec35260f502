-- Times are milliseconds since 1970. States are the names that users see.

CREATE TABLE runs (
    -- Numbers are never used twice, since they name log folders.
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    pipeline TEXT NOT NULL,
    date     TEXT NOT NULL,
    slot     INTEGER NOT NULL,
    context  TEXT NOT NULL, -- JSON: the above with the time zone, parameters and lifted guards
    state    TEXT NOT NULL,
    started  INTEGER NOT NULL,
    ended    INTEGER
) STRICT;
CREATE INDEX runs_by_pipeline ON runs (pipeline, id);
CREATE INDEX runs_unfinished ON runs (id) WHERE ended IS NULL;

CREATE TABLE tasks (
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name     TEXT NOT NULL,
    state    TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    started  INTEGER,
    ended    INTEGER,
    report   TEXT NOT NULL, -- JSON
    PRIMARY KEY (run, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE attempts (
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    number   INTEGER NOT NULL,
    started  INTEGER NOT NULL,
    ended    INTEGER,
    outcome  TEXT,
    message  TEXT,
    PRIMARY KEY (run, position, number)
) STRICT, WITHOUT ROWID;
