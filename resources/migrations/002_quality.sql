CREATE TABLE checks (
    id       INTEGER PRIMARY KEY,
    pipeline TEXT NOT NULL,
    task     TEXT NOT NULL,
    UNIQUE (pipeline, task)
) STRICT;

-- The newest run of a check for each date. It outlasts the run.
CREATE TABLE check_days (
    id       INTEGER PRIMARY KEY,
    check_id INTEGER NOT NULL REFERENCES checks,
    date     TEXT NOT NULL,
    run      INTEGER NOT NULL,
    time     INTEGER NOT NULL,
    subject  TEXT NOT NULL, -- The table
    grouping TEXT NOT NULL,
    verdict  TEXT NOT NULL,
    mark     TEXT NOT NULL DEFAULT 'none',
    reason   TEXT NOT NULL DEFAULT '',
    UNIQUE (check_id, date)
) STRICT;
CREATE INDEX check_days_by_time ON check_days (time);

CREATE TABLE readings (
    day         INTEGER NOT NULL REFERENCES check_days ON DELETE CASCADE,
    metric      TEXT NOT NULL,
    group_name  TEXT NOT NULL,
    rule        TEXT NOT NULL,
    verdict     TEXT NOT NULL,
    good        INTEGER NOT NULL,
    row_count   INTEGER,
    numerator   TEXT, -- Every digit
    denominator INTEGER,
    low         REAL,
    expected    REAL,
    high        REAL,
    message     TEXT NOT NULL,
    PRIMARY KEY (day, metric, group_name, rule)
) STRICT, WITHOUT ROWID;

-- The values that an operator accepted, which a rerun of their date must not replace.
CREATE TABLE levels (
    day         INTEGER NOT NULL REFERENCES check_days ON DELETE CASCADE,
    metric      TEXT NOT NULL,
    group_name  TEXT NOT NULL,
    numerator   TEXT NOT NULL,
    denominator INTEGER NOT NULL,
    PRIMARY KEY (day, metric, group_name)
) STRICT, WITHOUT ROWID;
