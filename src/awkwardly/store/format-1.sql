-- Format 1. Dates are seconds since 1970; keys, names, topics and marks are 64-bit digests.

CREATE TABLE accounts (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    declared TEXT NOT NULL DEFAULT '[]',  -- addresses that the owner gave, as JSON
    owner TEXT NOT NULL DEFAULT '[]',     -- the inferred ones, and then those
    changed_from INTEGER,                 -- derived data is out of date from this date on
    derived_by TEXT NOT NULL DEFAULT '',  -- the version of the code and weights that derived it
    revision INTEGER NOT NULL             -- lets other processes see that their caches are old
);

CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    account INTEGER NOT NULL REFERENCES accounts,
    location TEXT NOT NULL,
    options TEXT NOT NULL,
    owner TEXT NOT NULL,  -- the address of its login, if it has one
    UNIQUE (account, location)
);

CREATE TABLE folders (
    id INTEGER PRIMARY KEY,
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    name TEXT NOT NULL,
    position TEXT,
    UNIQUE (source, name)
);

-- One row a message, however many copies it has. store/envelope.py explains the columns.
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account INTEGER NOT NULL REFERENCES accounts,
    key INTEGER NOT NULL,
    date INTEGER NOT NULL,
    sent INTEGER NOT NULL,
    sender TEXT NOT NULL,
    recipients TEXT NOT NULL,
    copied TEXT NOT NULL,
    topic INTEGER NOT NULL,
    prefix TEXT NOT NULL,
    stem TEXT NOT NULL,
    named TEXT NOT NULL,
    asks INTEGER NOT NULL,
    machine TEXT NOT NULL,
    opening TEXT NOT NULL,
    quoting TEXT,
    answers INTEGER,
    branch INTEGER,
    flags INTEGER NOT NULL,
    filed_sent INTEGER NOT NULL,
    dated INTEGER NOT NULL,  -- whether the date is its own, and not just when it was found
    parent INTEGER,
    link TEXT CHECK (link IN ('reply', 'forward'))
);
CREATE UNIQUE INDEX messages_by_key ON messages (key, account);
CREATE INDEX messages_by_date ON messages (account, date, key, sent);
CREATE INDEX messages_by_topic ON messages (topic, date);
CREATE INDEX messages_by_opening ON messages (substr(opening, 1, 24), date);
CREATE INDEX messages_by_parent ON messages (parent) WHERE parent IS NOT NULL;

CREATE TABLE contents (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    message_id TEXT NOT NULL,
    subject TEXT NOT NULL,
    details TEXT NOT NULL,  -- the other fields of Message, as JSON
    text TEXT NOT NULL,
    quote TEXT,
    body TEXT               -- NULL where it equals text
);

-- The Message-IDs and Thread-Index that a message bears (own = 1) or refers to (own = 0).
CREATE TABLE names (
    name INTEGER NOT NULL,
    own INTEGER NOT NULL,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    PRIMARY KEY (name, own, message)
) WITHOUT ROWID;
CREATE INDEX names_by_message ON names (message);

CREATE TABLE copies (
    folder INTEGER REFERENCES folders ON DELETE CASCADE,   -- NULL: given to Assistant.add
    key TEXT,                                              -- NULL: no longer in that folder
    message INTEGER REFERENCES messages ON DELETE SET NULL,  -- NULL: skipped or forgotten
    role TEXT NOT NULL,
    flags INTEGER NOT NULL,
    UNIQUE (folder, key)
);
CREATE INDEX copies_by_message ON copies (message);

-- What the owner told us. Nothing can rebuild it.
CREATE TABLE corrections (
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('dismissed', 'chosen')),
    value TEXT NOT NULL,
    PRIMARY KEY (message, kind)
);

CREATE TABLE forgotten (
    mark INTEGER NOT NULL,
    cause INTEGER NOT NULL,  -- the sender or source that was forgotten
    PRIMARY KEY (mark, cause)
) WITHOUT ROWID;

-- Records that must last, such as what was written into a mailbox.
CREATE TABLE shelf (
    topic TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (topic, key)
) WITHOUT ROWID;

-- Everything below is derived from the tables above.

CREATE TABLE checkpoints (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account INTEGER NOT NULL REFERENCES accounts,
    date INTEGER NOT NULL,  -- with key, the last message counted
    key INTEGER NOT NULL
);

-- A counter has a row at each checkpoint before which it changed.
CREATE TABLE counters (
    account INTEGER NOT NULL,
    name TEXT NOT NULL,
    checkpoint INTEGER NOT NULL REFERENCES checkpoints ON DELETE CASCADE,
    value BLOB NOT NULL,
    PRIMARY KEY (checkpoint, name)
) WITHOUT ROWID;
CREATE INDEX counters_by_name ON counters (account, name, checkpoint);

CREATE TABLE examples (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    features BLOB NOT NULL,
    terms BLOB NOT NULL,
    prior BLOB NOT NULL
);

CREATE TABLE judgements (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    cues TEXT NOT NULL,
    verdict TEXT,
    suggestions TEXT
);

CREATE TABLE models (
    account INTEGER NOT NULL REFERENCES accounts,
    name TEXT NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (account, name)
);

-- The words of answered messages; rowid is the message.
CREATE VIRTUAL TABLE answered USING fts5 (words, tokenize = 'porter unicode61');
