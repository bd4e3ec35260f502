-- The last event that alerts were raised or resolved for.
CREATE TABLE alert_cursor (event INTEGER NOT NULL) STRICT;
INSERT INTO alert_cursor SELECT coalesce(max(id), 0) FROM events;

CREATE TABLE alerts (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    identity TEXT NOT NULL,
    kind     TEXT NOT NULL,
    pipeline TEXT NOT NULL,
    task     TEXT NOT NULL,
    cause    INTEGER NOT NULL,
    ended    INTEGER,
    settled  INTEGER NOT NULL DEFAULT 0, -- It has ended, and no channel is left to tell
    json     TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX firing_once ON alerts (identity) WHERE ended IS NULL;
CREATE INDEX ended_by_identity ON alerts (identity, ended) WHERE ended IS NOT NULL;
CREATE INDEX firing_by_task ON alerts (pipeline, task) WHERE ended IS NULL;
CREATE INDEX firing_by_cause ON alerts (cause) WHERE ended IS NULL;
CREATE INDEX unsettled_alerts ON alerts (id) WHERE NOT settled;
CREATE INDEX alerts_by_end ON alerts (ended) WHERE settled;

-- What each channel was last told of an alert.
CREATE TABLE notices (
    alert    INTEGER NOT NULL REFERENCES alerts ON DELETE CASCADE,
    channel  TEXT NOT NULL,
    time     INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    occasion TEXT NOT NULL,
    incident TEXT NOT NULL,
    message  INTEGER NOT NULL,
    PRIMARY KEY (alert, channel)
) STRICT, WITHOUT ROWID;

CREATE TABLE silences (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    ends INTEGER NOT NULL,
    json TEXT NOT NULL
) STRICT;

CREATE TABLE messages (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    channel  TEXT NOT NULL,
    test     INTEGER NOT NULL,
    created  INTEGER NOT NULL,
    state    TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    ticket   TEXT NOT NULL, -- Names the attempt that is under way
    error    TEXT NOT NULL,
    ended    INTEGER,
    json     TEXT NOT NULL  -- Emptied when it ends
) STRICT;
CREATE INDEX open_messages ON messages (channel, test DESC, id) WHERE ended IS NULL;
CREATE INDEX messages_by_end ON messages (ended) WHERE ended IS NOT NULL;

CREATE TABLE channels (
    name          TEXT PRIMARY KEY,
    tried         INTEGER NOT NULL,
    failures      INTEGER NOT NULL, -- In a row
    failing_since INTEGER,
    hold_until    INTEGER NOT NULL, -- As the service asked
    error         TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Slots whose deadline is neither met nor missed yet. An empty task stands for the whole pipeline.
CREATE TABLE promises (
    pipeline TEXT NOT NULL,
    task     TEXT NOT NULL,
    slot     INTEGER NOT NULL,
    date     TEXT NOT NULL,
    run      INTEGER NOT NULL, -- 0 while it has none
    PRIMARY KEY (pipeline, task, slot)
) STRICT, WITHOUT ROWID;

CREATE TABLE probes (
    name     TEXT PRIMARY KEY,
    failures INTEGER NOT NULL, -- In a row
    memory   TEXT NOT NULL     -- JSON: what its next look starts from
) STRICT, WITHOUT ROWID;

CREATE TABLE probe_samples (
    probe   TEXT NOT NULL,
    time    INTEGER NOT NULL,
    problem TEXT NOT NULL,
    figures TEXT NOT NULL, -- JSON
    PRIMARY KEY (probe, time)
) STRICT, WITHOUT ROWID;
CREATE INDEX probe_samples_by_time ON probe_samples (time);
