CREATE TABLE servers (
    id        TEXT PRIMARY KEY,
    settings  TEXT NOT NULL,        -- ServerSettings as JSON, with placeholders for secrets
    has_grant INTEGER NOT NULL      -- the keyring holds a sign-in for it
) STRICT;

CREATE TABLE sessions (
    id       TEXT PRIMARY KEY,
    server   TEXT NOT NULL,
    endpoint TEXT NOT NULL,
    handle   TEXT,                  -- SessionHandle as JSON, while the session can be rejoined
    agent    TEXT                   -- Agent as JSON, for the session of a proxy
) STRICT;
CREATE INDEX sessions_by_endpoint ON sessions (server, endpoint);

-- The record is the truth. The other columns repeat what queries need of it.
CREATE TABLE runs (
    number     INTEGER PRIMARY KEY, -- the order of creation
    id         TEXT NOT NULL UNIQUE,
    server     TEXT NOT NULL,
    endpoint   TEXT NOT NULL,
    task       TEXT,
    state      TEXT NOT NULL,
    tool_error INTEGER NOT NULL,
    ended_at   INTEGER NOT NULL,    -- the largest integer while it is live
    client     TEXT,
    folder     TEXT,
    trace      TEXT,
    record     TEXT NOT NULL        -- Run as JSON
) STRICT;
CREATE INDEX runs_by_state ON runs (state);
CREATE INDEX runs_by_server ON runs (server);
CREATE INDEX runs_by_end ON runs (ended_at);
CREATE INDEX runs_by_task ON runs (endpoint, task) WHERE task IS NOT NULL;
CREATE INDEX runs_by_agent ON runs (client, folder) WHERE client IS NOT NULL;
CREATE INDEX runs_by_trace ON runs (trace) WHERE trace IS NOT NULL;

-- A row for each run, under its number, in lower case.
CREATE VIRTUAL TABLE run_text USING fts5 (text, tokenize = 'trigram case_sensitive 1');
CREATE VIRTUAL TABLE run_trigrams USING fts5vocab (run_text, instance);

CREATE TABLE results (
    run    TEXT PRIMARY KEY,
    result TEXT NOT NULL            -- as the server sent it
) STRICT;

-- Finds the run of any input ever asked, so that a late answer can be told what happened.
CREATE TABLE inputs (
    id  TEXT PRIMARY KEY,
    run TEXT
) STRICT, WITHOUT ROWID;
CREATE INDEX inputs_by_run ON inputs (run);

CREATE TABLE events (
    seq    INTEGER PRIMARY KEY AUTOINCREMENT,
    server TEXT NOT NULL,
    run    TEXT,                    -- null for what belongs to the server as a whole
    at     INTEGER NOT NULL,
    is_log INTEGER NOT NULL,
    kind   TEXT NOT NULL            -- EventKind as JSON
) STRICT;
CREATE INDEX events_by_run ON events (run, is_log, seq) WHERE run IS NOT NULL;
CREATE INDEX events_by_server ON events (server, seq) WHERE run IS NULL;

CREATE TABLE frames (
    seq   INTEGER PRIMARY KEY,
    run   TEXT NOT NULL,
    at    INTEGER NOT NULL,
    frame TEXT NOT NULL             -- Frame as JSON
) STRICT;
CREATE INDEX frames_by_run ON frames (run);

CREATE TABLE library (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    record TEXT NOT NULL            -- Library as JSON
) STRICT;

CREATE TABLE host (
    id         INTEGER PRIMARY KEY CHECK (id = 1),
    last_alive INTEGER NOT NULL
) STRICT;
INSERT INTO host VALUES (1, 0);
