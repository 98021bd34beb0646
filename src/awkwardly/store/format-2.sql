-- From format 1 to format 2.
--
-- A table of the owner's own data needs only to be added here. Let it refer to `messages` or `accounts` with
-- ON DELETE CASCADE, so that `forget` reaches it. A table of derived data must also be named in derived.TABLES.

-- The version of the parser that last read each thing. Format 1's counts as 0.
ALTER TABLE messages ADD COLUMN parser INTEGER NOT NULL DEFAULT 0;
ALTER TABLE folders ADD COLUMN parser INTEGER NOT NULL DEFAULT 0;  -- the one under which `position` was reached
ALTER TABLE copies ADD COLUMN parser INTEGER DEFAULT 0;            -- NULL: forgotten, and never read again

-- Format 1 does not say why a copy has no message, so after any `forget` it is taken as forgotten.
UPDATE copies SET parser = NULL WHERE message IS NULL AND EXISTS (SELECT 1 FROM forgotten);

CREATE TRIGGER copies_stay_forgotten BEFORE DELETE ON messages BEGIN
    UPDATE copies SET parser = NULL WHERE message = old.id;
END;

-- A message keeps its row and its `key`, and so its id, whatever a later parser makes of it. These two columns
-- recognise further copies of it.
ALTER TABLE messages ADD COLUMN origin INTEGER;     -- a digest of its raw headers, which no parser changes
ALTER TABLE messages ADD COLUMN newer_key INTEGER;  -- the key that its latest parser gave it, if that differs
CREATE INDEX messages_by_origin ON messages (origin) WHERE origin IS NOT NULL;
CREATE INDEX messages_by_newer_key ON messages (newer_key) WHERE newer_key IS NOT NULL;

ALTER TABLE messages ADD COLUMN ending INTEGER;  -- store/endings.py finds repeated ones by it
CREATE INDEX messages_by_ending ON messages (ending) WHERE ending IS NOT NULL;

-- Mail that no source holds any more keeps its row, without its text.
ALTER TABLE messages ADD COLUMN erased INTEGER NOT NULL DEFAULT 0;

-- The messages that have lost a copy, until store/departures.py has seen whether it was their last.
CREATE TABLE departures (message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE);
INSERT OR IGNORE INTO departures SELECT message FROM copies WHERE message IS NOT NULL AND (key IS NULL OR role = 'spam');

CREATE TRIGGER copies_depart AFTER UPDATE OF key, role ON copies
WHEN new.message IS NOT NULL AND old.key IS NOT NULL AND (new.key IS NULL OR new.role = 'spam') BEGIN
    INSERT OR IGNORE INTO departures VALUES (new.message);
END;

-- The name of a message's own file can hold its subject or an address, so only a digest of it is kept.
UPDATE copies SET key = nameless(key) WHERE key LIKE '%/%' AND folder IN (SELECT id FROM folders WHERE name LIKE '%/');

-- Orders to rewrite the file, which store/purging.py carries out.
CREATE TABLE purges (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    due INTEGER NOT NULL,                 -- 0: at once
    rewritten INTEGER NOT NULL DEFAULT 0  -- only the log is still to be emptied
);
INSERT INTO purges (due) SELECT 0 FROM forgotten LIMIT 1;  -- Format 1 does not say whether a `forget` was cut short.

-- The index of store/search. It holds no text, so it cannot drop one message's words: they stay, under an entry that
-- points at no message, until a purge empties it.
CREATE VIRTUAL TABLE search USING fts5 (
    subject, sender, recipients, files, text, rest, content = '', tokenize = 'porter unicode61'
);
-- Merging 16 segments at a time, not 4, builds it a fifth sooner. A crisis merge is not spread over transactions, so
-- it is put off too (https://sqlite.org/fts5.html, "Special INSERT Commands").
INSERT INTO search (search, rank) VALUES ('automerge', 16), ('crisismerge', 32);
CREATE TABLE search_entries (
    entry INTEGER PRIMARY KEY,  -- the rowid in `search`; it rises with the date, so the newest matches come first
    message INTEGER REFERENCES messages ON DELETE SET NULL,
    account INTEGER,            -- NULL: its text is erased
    outdated INTEGER NOT NULL   -- its text has changed since
);
CREATE INDEX search_entries_by_message ON search_entries (message);
CREATE INDEX search_entries_outdated ON search_entries (message) WHERE outdated AND message IS NOT NULL;

CREATE TRIGGER search_follows_contents AFTER DELETE ON contents BEGIN
    UPDATE search_entries SET outdated = 1 WHERE message = old.message;
END;

-- What the owner is writing, as store/drafts.py describes it. Nothing can rebuild it.
CREATE TABLE drafts (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    text TEXT NOT NULL,
    reply_all INTEGER NOT NULL,
    sender TEXT NOT NULL,
    state TEXT NOT NULL,
    changed REAL NOT NULL,
    newest INTEGER NOT NULL,
    saved_as TEXT NOT NULL
);

ALTER TABLE shelf RENAME TO watch_state;

-- How far each stage of derive/stages.py has come in each account.
CREATE TABLE stages (
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    name TEXT NOT NULL,
    version INTEGER NOT NULL DEFAULT 0,   -- of the code and the files that made its output
    revision INTEGER NOT NULL DEFAULT 0,  -- the account's revision when its output last changed
    waiting INTEGER NOT NULL DEFAULT 0,   -- messages from `add` that it has not taken in yet
    PRIMARY KEY (account, name)
) WITHOUT ROWID;

-- What format 1 derived counts as made by version 0, so it is made again when the store is next read.
INSERT INTO stages (account, name) SELECT id, 'link' FROM accounts WHERE derived_by != '';
ALTER TABLE accounts DROP COLUMN derived_by;
DELETE FROM models;

-- As in format 1, but without a foreign key, with which SQLite would empty the table row by row.
DROP TABLE counters;
DELETE FROM checkpoints;
CREATE TABLE counters (
    account INTEGER NOT NULL,
    name TEXT NOT NULL,
    checkpoint INTEGER NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (checkpoint, name)
) WITHOUT ROWID;
CREATE INDEX counters_by_name ON counters (account, name, checkpoint);

-- The output of the stages that work on one message. A row is current while its basis and its state are the stage's.
DROP TABLE judgements;
CREATE TABLE results (
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    stage TEXT NOT NULL,
    basis INTEGER NOT NULL,
    state INTEGER NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (message, stage)
);

-- Whom the owner knows. A row is the first message in which an address bore a name; store/contacts.py has the rest.
CREATE TABLE contacts (
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    address TEXT NOT NULL,
    name INTEGER NOT NULL,     -- a digest; 0 for none
    written INTEGER NOT NULL,  -- 1: the owner wrote to the address; 0: mail came from it
    domain TEXT NOT NULL,
    date INTEGER NOT NULL,
    PRIMARY KEY (account, address, name, written)
) WITHOUT ROWID;
CREATE INDEX contacts_by_name ON contacts (account, name);
CREATE INDEX contacts_by_date ON contacts (account, date);
CREATE INDEX contacts_by_domain ON contacts (account, written, domain);

-- The messages for which Message.forged is true.
CREATE INDEX contents_forged ON contents (message)
WHERE instr(details, '"dmarc_failed":true') AND NOT instr(details, '"list_address":');
-- Rows that the owner has put aside. `part` says which of the message's rows: that of its asks, or of its promises.
CREATE TABLE put_aside (
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    part TEXT NOT NULL CHECK (part IN ('asks', 'promises')),
    kind TEXT NOT NULL CHECK (kind IN ('done', 'snoozed')),
    newest INTEGER NOT NULL,  -- the store's newest message at that time, which tells what has come since
    until INTEGER,            -- when a snooze ends; NULL: when somebody writes
    PRIMARY KEY (message, part)
);

-- The owner's word on an address, a domain or a list. It holds in every account.
CREATE TABLE standings (who TEXT PRIMARY KEY, kind TEXT NOT NULL CHECK (kind IN ('vip', 'muted'))) WITHOUT ROWID;

-- The messages that head a row of a list. They stay on it at any age, and whatever a later verdict says.
CREATE TABLE shown (
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    list TEXT NOT NULL,
    PRIMARY KEY (message, list)
) WITHOUT ROWID;

-- The mail about each meeting, for store/events.py.
CREATE INDEX contents_by_event ON contents (json_extract(details, '$.event[0]')) WHERE instr(details, '"event":');

CREATE INDEX copies_starred ON copies (message) WHERE flags & 4;  -- Flags.STARRED

-- With these two, `status` counts answers without reading every message.
CREATE INDEX messages_sent_by_link ON messages (account, link, parent) WHERE sent;
CREATE INDEX messages_flagged ON messages (account, flags) WHERE flags;
