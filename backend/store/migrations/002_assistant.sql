-- +goose Up

CREATE TABLE models (
    id            TEXT PRIMARY KEY,
    user_id       TEXT NOT NULL REFERENCES users (id),
    provider      TEXT NOT NULL,
    address       TEXT NOT NULL,
    name          TEXT NOT NULL,
    -- The key itself is in the vault, under the model's id.
    has_key       INTEGER NOT NULL,
    -- In tokens, or 0 where the endpoint does not say.
    input_limit   INTEGER NOT NULL,
    output_limit  INTEGER NOT NULL
) STRICT;

CREATE TABLE routines (
    id              TEXT PRIMARY KEY,
    user_id         TEXT NOT NULL REFERENCES users (id),
    organization_id TEXT NOT NULL,
    name            TEXT NOT NULL,
    prompt          TEXT NOT NULL,
    folder          TEXT NOT NULL,
    workspace       TEXT NOT NULL,
    model_id        TEXT NOT NULL,
    cron            TEXT NOT NULL,
    zone            TEXT NOT NULL,
    -- The confirmed list, as JSON.
    writes          TEXT NOT NULL,
    paused          INTEGER NOT NULL,
    next_at         INTEGER NOT NULL
) STRICT;

-- A chat, or one run of a routine.
CREATE TABLE conversations (
    id              TEXT PRIMARY KEY,
    user_id         TEXT NOT NULL REFERENCES users (id),
    organization_id TEXT NOT NULL,
    -- Empty for a chat.
    routine_id      TEXT NOT NULL,
    title           TEXT NOT NULL,
    folder          TEXT NOT NULL,
    workspace       TEXT NOT NULL,
    model_id        TEXT NOT NULL,
    mode            TEXT NOT NULL,
    status          TEXT NOT NULL,
    started_at      INTEGER NOT NULL
) STRICT;

CREATE INDEX conversations_by_time ON conversations (user_id, organization_id, routine_id, started_at);

CREATE TABLE messages (
    conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    seq             INTEGER NOT NULL,
    role            TEXT NOT NULL,
    -- These three and arguments are empty except for a call, whose text is its result.
    tool            TEXT NOT NULL,
    summary         TEXT NOT NULL,
    status          TEXT NOT NULL,
    text            TEXT NOT NULL,
    arguments       TEXT NOT NULL,
    PRIMARY KEY (conversation_id, seq)
) STRICT;

CREATE INDEX running_calls ON messages (status) WHERE status = 'running';

-- A row is deleted before its call is sent, so that the call cannot be sent twice.
CREATE TABLE held_calls (
    conversation_id TEXT NOT NULL,
    seq             INTEGER NOT NULL,
    until           INTEGER NOT NULL,
    PRIMARY KEY (conversation_id, seq),
    FOREIGN KEY (conversation_id, seq) REFERENCES messages (conversation_id, seq) ON DELETE CASCADE
) STRICT;

-- Part of the sign-out's own commit, whichever program makes it.
-- +goose StatementBegin
CREATE TRIGGER drop_held_calls AFTER UPDATE OF user_id ON state WHEN new.user_id IS NULL
BEGIN
    UPDATE messages SET status = 'cancelled', text = 'The user signed out, so it did not run.'
        WHERE (conversation_id, seq) IN (SELECT conversation_id, seq FROM held_calls);
    DELETE FROM held_calls;
END;
-- +goose StatementEnd
