-- From format 3 to 4. The library gains "policies" and "connections", an agent's run "wasEdited", and
-- an answer's event "rule". Each is optional. There is a new event, "decided".

-- The terms of each tool as they were first seen or accepted. A tool can have several.
CREATE TABLE tools (
    number INTEGER PRIMARY KEY,     -- the order of trusting
    server TEXT NOT NULL,
    name   TEXT NOT NULL,
    terms  TEXT NOT NULL
) STRICT;
CREATE INDEX tools_by_name ON tools (server, name);

-- When each policy and rule last decided.
CREATE TABLE uses (
    id TEXT PRIMARY KEY,
    at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- A server's exceptions for single tools become policies, whose tool is a glob.
CREATE TEMP TABLE exceptions AS
SELECT json_object(
    'id', lower(hex(randomblob(16))),
    'server', servers.id,
    'permission', exception.value,
    'conditions', json_object(
        'tool', replace(replace(replace(exception.key, '[', '[[]'), '*', '[*]'), '?', '[?]'),
        'arguments', json_array(),
        'readOnly', json('false'),
        'client', NULL,
        'folder', NULL
    ),
    'createdAt', unixepoch() * 1000
) AS policy
FROM servers, json_each(iif(json_valid(settings), settings, '{}'), '$.agents.tools') AS exception
WHERE exception.value IN ('allow', 'ask', 'deny')
ORDER BY servers.rowid, exception.key;

-- A library that cannot be read is kept under another id, so that the policies have a place.
UPDATE library SET id = (SELECT max(id) + 1 FROM library)
WHERE id = 1 AND NOT json_valid(record) AND EXISTS (SELECT 1 FROM exceptions);

INSERT OR IGNORE INTO library
SELECT 1, '{"preferences":{"theme":"system","retention":{"days":null,"runs":null},"model":null,"panes":null,"window":null},"rules":[],"savedCalls":[]}'
WHERE EXISTS (SELECT 1 FROM exceptions);

UPDATE library
SET record = json_set(record, '$.policies', json((SELECT json_group_array(json(policy)) FROM exceptions)))
WHERE id = 1 AND EXISTS (SELECT 1 FROM exceptions);

UPDATE servers SET settings = json_remove(settings, '$.agents.tools') WHERE json_valid(settings);

DROP TABLE exceptions;
