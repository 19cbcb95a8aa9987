-- From format 4 to 5. A run gains "waits" and "toolHints", the preferences "notifications", a server
-- "watch" and a keeper "startedAt". Each is optional. format_5.rs fills the tables of measures.

-- What the runs of one tool by one caller have in common.
CREATE TABLE series (
    number      INTEGER PRIMARY KEY,
    server      TEXT NOT NULL,
    tool        TEXT,
    client      TEXT,
    folder      TEXT,
    server_name TEXT NOT NULL
) STRICT;
CREATE INDEX series_by_tool ON series (server, tool, client, folder);

-- A narrow row for each run, so that a period is one short range. All of it follows from the run.
CREATE TABLE measures (
    ended_at     INTEGER NOT NULL,  -- as in runs
    number       INTEGER NOT NULL,  -- of the run
    series       INTEGER NOT NULL,
    created_at   INTEGER NOT NULL,
    went_wrong   INTEGER NOT NULL,
    worked       INTEGER,           -- null where its length says nothing of the tool
    result_bytes INTEGER,
    waits        TEXT,              -- Waits, unless it has none
    PRIMARY KEY (ended_at, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX measures_by_series ON measures (series, ended_at);

-- The runs that went wrong and that the person has not looked at. Those of an older format count as seen.
CREATE TABLE unseen (number INTEGER PRIMARY KEY) STRICT;

CREATE INDEX runs_gone_wrong ON runs (number)
    WHERE tool_error OR state IN ('failed', 'timed_out', 'interrupted', 'lost');

-- Each server's tools as it last listed them: a JSON array of their declarations, by name.
CREATE TABLE tool_lists (
    server     TEXT PRIMARY KEY,
    tools      TEXT NOT NULL,
    earlier    TEXT,                -- the list before the latest change
    changed_at INTEGER
) STRICT;
