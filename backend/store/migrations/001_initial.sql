-- +goose Up
-- Times are Unix milliseconds.

CREATE TABLE users (
    id              TEXT PRIMARY KEY,
    name            TEXT NOT NULL,
    -- Empty for the OS user's own account, and for a provider's.
    passphrase_hash TEXT NOT NULL,
    -- Set for a user of an OpenID provider, who is known by these two alone.
    issuer          TEXT NOT NULL,
    subject         TEXT NOT NULL,
    -- Where the user's next sign-in lands.
    organization_id TEXT NOT NULL REFERENCES organizations (id)
) STRICT;

CREATE UNIQUE INDEX local_users ON users (name COLLATE NOCASE) WHERE issuer = '';
CREATE UNIQUE INDEX provider_users ON users (issuer, subject) WHERE issuer != '';

CREATE TABLE organizations (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    personal   INTEGER NOT NULL,
    -- The policy in force, and an administrator's next version of a joined one, as TOML.
    policy     TEXT NOT NULL,
    draft      TEXT NOT NULL,
    -- The rest is empty unless the policy comes from elsewhere, signed.
    address    TEXT NOT NULL,
    public_key TEXT NOT NULL,
    validator  TEXT NOT NULL,
    checked_at INTEGER NOT NULL,
    problem    TEXT NOT NULL
) STRICT;

CREATE TABLE connector_requests (
    id              TEXT PRIMARY KEY,
    organization_id TEXT NOT NULL REFERENCES organizations (id),
    sender          TEXT NOT NULL,
    text            TEXT NOT NULL
) STRICT;

CREATE TABLE memberships (
    user_id         TEXT NOT NULL REFERENCES users (id),
    organization_id TEXT NOT NULL REFERENCES organizations (id),
    role            TEXT NOT NULL CHECK (role IN ('administrator', 'member')),
    PRIMARY KEY (user_id, organization_id)
) STRICT;

-- The one row that says who is signed in.
CREATE TABLE state (
    id          INTEGER PRIMARY KEY CHECK (id = 1),
    user_id     TEXT REFERENCES users (id),
    -- Each salt is joined with the machine's id to key digests.
    choice_salt BLOB NOT NULL,
    log_salt    BLOB NOT NULL,
    -- The port of the gateway's HTTP side, or 0 while it is off.
    http_port   INTEGER NOT NULL,
    -- The last row of the log that retention removed, that is indexed, and that is known to be on the disk.
    log_base_seq  INTEGER NOT NULL,
    log_base_hash BLOB NOT NULL,
    log_indexed   INTEGER NOT NULL,
    log_synced    INTEGER NOT NULL
) STRICT;

INSERT INTO state VALUES (1, NULL, randomblob(32), randomblob(32), 0, 0, x'', 0, 0);

-- Everything that loosens is in this one table, which sign-out empties.
CREATE TABLE choices (
    id              TEXT PRIMARY KEY,
    device          TEXT NOT NULL,
    user_id         TEXT NOT NULL,
    organization_id TEXT NOT NULL,
    project         TEXT NOT NULL,
    -- An action's kind, or 'pattern' for an Allow pattern, whose label is the pattern.
    kind            TEXT NOT NULL,
    digest          BLOB NOT NULL,
    label           TEXT NOT NULL,
    connector       TEXT NOT NULL,
    tool            TEXT NOT NULL,
    created_at      INTEGER NOT NULL,
    used_at         INTEGER NOT NULL,
    UNIQUE (device, user_id, organization_id, project, digest)
) STRICT;

CREATE TABLE rules (
    id              TEXT PRIMARY KEY,
    user_id         TEXT NOT NULL REFERENCES users (id),
    -- Empty for a rule that holds in all of the user's organizations.
    organization_id TEXT NOT NULL,
    source          TEXT NOT NULL,
    effect          TEXT NOT NULL CHECK (effect IN ('allow', 'ask', 'deny')),
    target          TEXT NOT NULL,
    pattern         TEXT NOT NULL,
    -- The agent that added the rule, or empty for the person.
    added_by        TEXT NOT NULL,
    UNIQUE (user_id, organization_id, source, target, pattern)
) STRICT;

CREATE TABLE connectors (
    id                TEXT PRIMARY KEY,
    owner_id          TEXT NOT NULL REFERENCES users (id),
    -- Empty for a connector of all the owner's organizations.
    organization_id   TEXT NOT NULL,
    name              TEXT NOT NULL,
    -- JSON, with secrets redacted. If there were any, the whole is in the vault.
    launch            TEXT NOT NULL,
    has_secrets       INTEGER NOT NULL,
    approve_read_only INTEGER NOT NULL,
    -- Whether its tools have been listed yet. The first list counts as reviewed.
    listed            INTEGER NOT NULL,
    -- Whether it is this user's copy of one that the organization provides.
    provided          INTEGER NOT NULL,
    UNIQUE (owner_id, organization_id, name, provided)
) STRICT;

CREATE TABLE connector_tools (
    connector_id TEXT NOT NULL REFERENCES connectors (id) ON DELETE CASCADE,
    name         TEXT NOT NULL,
    -- The definition as the server last sent it, and as the owner last accepted it.
    definition   TEXT NOT NULL,
    accepted     TEXT NOT NULL,
    -- The strictest hints ever seen, as JSON.
    hints        TEXT NOT NULL,
    -- A tool that the server drops is kept, so that it cannot come back with a clean record.
    position     INTEGER NOT NULL,
    present      INTEGER NOT NULL,
    PRIMARY KEY (connector_id, name)
) STRICT;

CREATE TABLE http_keys (
    id         TEXT PRIMARY KEY,
    user_id    TEXT NOT NULL REFERENCES users (id),
    name       TEXT NOT NULL,
    hash       BLOB NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE log (
    seq             INTEGER PRIMARY KEY,
    id              TEXT NOT NULL,
    time            INTEGER NOT NULL,
    user_id         TEXT NOT NULL,
    organization_id TEXT NOT NULL,
    agent           TEXT NOT NULL,
    project         TEXT NOT NULL,
    kind            TEXT NOT NULL,
    connector       TEXT NOT NULL,
    summary         TEXT NOT NULL,
    detail          TEXT NOT NULL,
    digest          BLOB NOT NULL,
    class           TEXT NOT NULL,
    result          TEXT NOT NULL,
    line            INTEGER NOT NULL,
    reason          TEXT NOT NULL,
    decided_by      TEXT NOT NULL,
    answer          TEXT NOT NULL,
    waited          INTEGER NOT NULL,
    -- SHA-256 of the previous row's hash and the columns above.
    hash            BLOB NOT NULL
) STRICT;

-- How calls ended, where that is known, for runs of consecutive rows of the log.
CREATE TABLE log_outcomes (
    first_seq INTEGER PRIMARY KEY,
    last_seq  INTEGER NOT NULL,
    outcome   TEXT NOT NULL
) STRICT;

-- Partial, so that automatic decisions pay nothing for it.
CREATE INDEX log_answers ON log (user_id, organization_id, seq) WHERE answer != '';

-- These two follow the log a moment behind, so that a decision pays for neither.
CREATE VIRTUAL TABLE log_words USING fts4 (content="log", summary, detail, agent, connector, project, class, result, order=DESC, matchinfo=fts3);

CREATE TABLE log_tallies (
    user_id   TEXT NOT NULL,
    hour      INTEGER NOT NULL,
    agent     TEXT NOT NULL,
    connector TEXT NOT NULL,
    project   TEXT NOT NULL,
    asked     INTEGER NOT NULL,
    automatic INTEGER NOT NULL,
    last      INTEGER NOT NULL,
    PRIMARY KEY (user_id, hour, agent, connector, project)
) STRICT, WITHOUT ROWID;

-- The last row that has been copied to an organization's export folder.
CREATE TABLE log_exports (
    user_id         TEXT NOT NULL,
    organization_id TEXT NOT NULL,
    seq             INTEGER NOT NULL,
    PRIMARY KEY (user_id, organization_id)
) STRICT;
