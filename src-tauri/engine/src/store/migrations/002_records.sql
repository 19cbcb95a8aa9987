-- The whole of format 2. format_2.rs carries the rows of format 1 into it.
-- A column that names a type holds it as JSON, in the shape that ../records gives it.

CREATE TABLE servers (
    id        TEXT PRIMARY KEY,
    settings  TEXT NOT NULL,        -- ServerSettings, with placeholders for secrets
    has_grant INTEGER NOT NULL      -- the keyring holds a sign-in for it
) STRICT;

CREATE TABLE sessions (
    id       TEXT PRIMARY KEY,
    server   TEXT NOT NULL,
    endpoint TEXT NOT NULL,
    handle   TEXT,                  -- SessionHandle, while the session can be rejoined
    agent    TEXT                   -- Agent, for the session of a proxy
) STRICT;
CREATE INDEX sessions_by_endpoint ON sessions (server, endpoint) WHERE agent IS NULL;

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
    call_key   BLOB,                -- a digest of an agent's call
    waiter     TEXT,                -- the session of the agent that waits for it
    waiter_call TEXT,               -- and the id of that agent's call
    left_in    TEXT,                -- the session that holds a task which the run let go of
    record     TEXT NOT NULL        -- Run, without its documents and inputs
) STRICT;
CREATE INDEX runs_by_state ON runs (state);
CREATE INDEX runs_by_server ON runs (server);
CREATE INDEX runs_by_end ON runs (ended_at);
CREATE INDEX runs_by_task ON runs (endpoint, task) WHERE task IS NOT NULL;
CREATE INDEX runs_by_agent ON runs (client, folder) WHERE client IS NOT NULL;
CREATE INDEX runs_by_trace ON runs (trace) WHERE trace IS NOT NULL;
CREATE INDEX runs_by_call ON runs (call_key, waiter, ended_at)
    WHERE task IS NOT NULL AND call_key IS NOT NULL
        AND (waiter IS NULL OR ended_at = 9223372036854775807);
CREATE INDEX runs_by_waiter ON runs (waiter_call) WHERE task IS NOT NULL AND waiter_call IS NOT NULL;
CREATE INDEX runs_by_left_task ON runs (left_in) WHERE left_in IS NOT NULL;

-- The parts of a run that can be large and seldom change, such as its arguments.
CREATE TABLE documents (
    number INTEGER NOT NULL,        -- of the run
    name   TEXT NOT NULL,
    body   TEXT NOT NULL,
    UNIQUE (number, name)
) STRICT;

-- A row for each run, under its number, in lower case.
CREATE VIRTUAL TABLE run_text USING fts5 (text, tokenize = 'trigram case_sensitive 1');
CREATE VIRTUAL TABLE run_trigrams USING fts5vocab (run_text, instance);

CREATE TABLE results (
    run    TEXT PRIMARY KEY,
    parts  TEXT,                    -- the key of the rest of a large one
    result TEXT NOT NULL            -- as the server sent it
) STRICT;

-- These are written before their row in results, and mean nothing without it.
CREATE TABLE result_parts (
    run      TEXT NOT NULL,
    parts    TEXT NOT NULL,
    position INTEGER NOT NULL,
    part     TEXT NOT NULL,
    UNIQUE (run, parts, position)
) STRICT;

-- Every input ever asked, so that a late answer can be told what happened.
CREATE TABLE inputs (
    number INTEGER PRIMARY KEY,     -- the order of asking
    id     TEXT NOT NULL UNIQUE,
    run    TEXT,                    -- null, as is the status, if no single run owned it
    status TEXT                     -- InputStatus
) STRICT;
CREATE INDEX inputs_by_run ON inputs (run);

CREATE TABLE questions (
    input  INTEGER PRIMARY KEY,     -- its number
    record TEXT NOT NULL            -- Input, without its status
) STRICT;

CREATE TABLE events (
    seq    INTEGER PRIMARY KEY AUTOINCREMENT,
    server TEXT NOT NULL,
    run    TEXT,                    -- null for what belongs to the server as a whole
    at     INTEGER NOT NULL,
    is_log INTEGER NOT NULL,
    kind   TEXT NOT NULL            -- EventKind
) STRICT;
CREATE INDEX events_by_run ON events (run, is_log, seq) WHERE run IS NOT NULL;
CREATE INDEX events_by_server ON events (server, seq) WHERE run IS NULL;

CREATE TABLE frames (
    seq   INTEGER PRIMARY KEY,
    run   TEXT NOT NULL,
    at    INTEGER NOT NULL,
    frame TEXT NOT NULL             -- Frame
) STRICT;
CREATE INDEX frames_by_run ON frames (run);

CREATE TABLE library (
    id     INTEGER PRIMARY KEY,     -- 1, and higher for one that could not be read
    record TEXT NOT NULL            -- Library
) STRICT;

CREATE TABLE host (
    id         INTEGER PRIMARY KEY CHECK (id = 1),
    last_alive INTEGER NOT NULL,
    unindexed  INTEGER NOT NULL,    -- runs up to this number may be missing from run_text
    deleted    INTEGER NOT NULL     -- runs deleted since run_text was last compacted
) STRICT;
INSERT INTO host VALUES (1, 0, 0, 0);
