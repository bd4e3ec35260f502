-- Each attempt of a transfer, by what it wrote to.
CREATE TABLE loads (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    target  TEXT NOT NULL,
    run     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    outcome TEXT NOT NULL,
    json    TEXT NOT NULL
) STRICT;
CREATE INDEX loads_by_target ON loads (target, id);
CREATE INDEX loads_by_run ON loads (run);
