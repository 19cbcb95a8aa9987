-- From format 2 to 3. A run's record also gains the optional field "kept".

-- A row for each stdio server whose keeper may be running, or may have left a spool.
CREATE TABLE keepers (
    number INTEGER PRIMARY KEY,     -- the order of starting
    id     TEXT NOT NULL UNIQUE,
    heard  INTEGER NOT NULL,
    record TEXT NOT NULL            -- SavedKeeper, without what it has heard
) STRICT;
