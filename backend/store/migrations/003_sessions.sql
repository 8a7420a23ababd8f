-- +goose Up

-- The version says which columns a row's hash covers. A row of version 1 leaves these empty.
ALTER TABLE log ADD COLUMN version INTEGER NOT NULL DEFAULT 1;
ALTER TABLE log ADD COLUMN session TEXT NOT NULL DEFAULT '';
ALTER TABLE log ADD COLUMN folder  TEXT NOT NULL DEFAULT '';
ALTER TABLE log ADD COLUMN mode    TEXT NOT NULL DEFAULT '';
-- JSON, redacted and bounded.
ALTER TABLE log ADD COLUMN parts   TEXT NOT NULL DEFAULT '';
-- JSON: the restore points that were taken before the action.
ALTER TABLE log ADD COLUMN points  TEXT NOT NULL DEFAULT '';
CREATE INDEX log_points ON log (user_id, seq) WHERE points != '';

-- Each session's span of the log. It follows the log a moment behind.
CREATE TABLE log_sessions (
    session   TEXT NOT NULL,
    user_id   TEXT NOT NULL,
    first_seq INTEGER NOT NULL,
    last_seq  INTEGER NOT NULL,
    started   INTEGER NOT NULL,
    PRIMARY KEY (user_id, session)
) STRICT, WITHOUT ROWID;

-- What a session was last called, redacted, and the branch that it was on.
CREATE TABLE session_names (
    session TEXT PRIMARY KEY,
    name    TEXT NOT NULL,
    branch  TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The projects for which a user has switched restore points off.
CREATE TABLE unkept_projects (
    user_id TEXT NOT NULL,
    project TEXT NOT NULL,
    PRIMARY KEY (user_id, project)
) STRICT, WITHOUT ROWID;

-- The mode of new sessions belongs to one account. byleave.toml sets it for
-- whoever is signed in when its value is first seen to differ from file_mode.
ALTER TABLE users ADD COLUMN default_mode TEXT NOT NULL DEFAULT '';
ALTER TABLE state ADD COLUMN file_mode    TEXT NOT NULL DEFAULT '';

-- The modes that the person gave outside sessions, by a digest of each one's name.
CREATE TABLE session_modes (
    key  BLOB PRIMARY KEY,
    mode TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The project of a key's calls, or empty for none.
ALTER TABLE http_keys ADD COLUMN folder TEXT NOT NULL DEFAULT '';
