"""The tables of a campaign's file, as one script for each version."""

APPLICATION_ID = int.from_bytes(b"mtgc")

_VERSION_1 = """
CREATE TABLE campaign (settings TEXT NOT NULL, owner_digest BLOB NOT NULL);

-- Columns named `tags` hold [[offset, label]]: inline tags that stand beside the text.
CREATE TABLE segments (
    number INTEGER PRIMARY KEY, id TEXT, document TEXT, domain TEXT,
    source TEXT, tags TEXT NOT NULL, reference TEXT
);
CREATE TABLE outputs (
    segment INTEGER NOT NULL REFERENCES segments, system TEXT NOT NULL,
    text TEXT NOT NULL, tags TEXT NOT NULL,
    PRIMARY KEY (segment, system)
);

-- `total` and `done` count items, so that no request has to. `unblinded` is set once the rater
-- was sent anything but comprehension.
CREATE TABLE raters (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, digest BLOB NOT NULL UNIQUE,
    lessons INTEGER NOT NULL DEFAULT 0, unblinded INTEGER NOT NULL DEFAULT 0,
    last_number INTEGER NOT NULL DEFAULT 0,
    total INTEGER NOT NULL DEFAULT 0, done INTEGER NOT NULL DEFAULT 0
);

-- A page shows the segments from `first` to `last` as `system` translated them.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, passage INTEGER NOT NULL, system TEXT,
    first INTEGER NOT NULL, last INTEGER NOT NULL
);

-- A rater works in the order of `stage` and `number`, and knows an item by its number alone.
-- Items that ask the same share a `question`. `outputs` holds [{systems, degraded?}].
CREATE TABLE items (
    id INTEGER PRIMARY KEY, rater INTEGER REFERENCES raters,
    stage INTEGER NOT NULL, number INTEGER NOT NULL,
    page INTEGER NOT NULL REFERENCES pages, segment INTEGER NOT NULL REFERENCES segments,
    question INTEGER NOT NULL, kind TEXT NOT NULL CHECK (kind IN ('main', 'repeat', 'control')),
    outputs TEXT NOT NULL, expected_seconds REAL NOT NULL,
    answer INTEGER REFERENCES answers,
    UNIQUE (rater, number)
);
CREATE INDEX items_in_order ON items (rater, stage, number);
CREATE INDEX items_open ON items (rater, stage, number) WHERE answer IS NULL;
CREATE INDEX items_by_page ON items (page);

CREATE TABLE drafts (item INTEGER PRIMARY KEY REFERENCES items, body TEXT NOT NULL);
CREATE TABLE answers (
    id INTEGER PRIMARY KEY, item INTEGER NOT NULL REFERENCES items, key TEXT NOT NULL,
    body TEXT NOT NULL, received TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    UNIQUE (item, key)
);
CREATE TRIGGER answered AFTER INSERT ON answers BEGIN
    UPDATE raters SET done = done + 1
        WHERE id = (SELECT rater FROM items WHERE id = NEW.item AND answer IS NULL);
    UPDATE items SET answer = NEW.id WHERE id = NEW.item;
    DELETE FROM drafts WHERE item = NEW.item;
END;
CREATE TRIGGER moved AFTER UPDATE OF rater ON items BEGIN
    UPDATE raters SET total = total - 1 WHERE id = OLD.rater;
    UPDATE raters SET total = total + 1, last_number = NEW.number WHERE id = NEW.rater;
    DELETE FROM drafts WHERE item = NEW.id;
END;
CREATE TRIGGER never_changed BEFORE UPDATE ON answers
    BEGIN SELECT RAISE(ABORT, 'answers are only appended'); END;
CREATE TRIGGER never_deleted BEFORE DELETE ON answers
    BEGIN SELECT RAISE(ABORT, 'answers are only appended'); END;
"""

_VERSION_2 = """
-- A segment's `position` in its document counts from 1. Version 1 knew only the sampled ones.
ALTER TABLE segments ADD COLUMN position INTEGER;
CREATE INDEX by_document ON segments (document, number);
UPDATE segments SET position = number + 1
    - (SELECT min(number) FROM segments AS own WHERE own.document = segments.document);
DROP INDEX by_document;

-- A `retired` rater is dealt no more work. The answers of an `excluded` one do not count.
ALTER TABLE raters ADD COLUMN retired INTEGER NOT NULL DEFAULT 0;
ALTER TABLE raters ADD COLUMN excluded INTEGER NOT NULL DEFAULT 0;

-- An item never changes its rater or number, so that an answer which comes late finds it. It is
-- `withdrawn` from the rater's queue, and `reassigned` if another rater got a copy.
ALTER TABLE items ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN reassigned INTEGER NOT NULL DEFAULT 0;
UPDATE items SET withdrawn = 1 WHERE rater IS NULL;
DROP INDEX items_in_order;
DROP INDEX items_open;
CREATE INDEX items_in_order ON items (rater, stage, number) WHERE withdrawn = 0;
CREATE INDEX items_open ON items (rater, stage, number) WHERE answer IS NULL AND withdrawn = 0;
DROP TRIGGER moved;
CREATE TRIGGER withdrawn AFTER UPDATE OF withdrawn ON items BEGIN
    UPDATE raters SET total = total + OLD.withdrawn - NEW.withdrawn WHERE id = NEW.rater;
END;

-- A page is `sent` once its rater's browser has it. Version 1 kept no record, but the browser
-- holds the page with the first open item and the one after it.
ALTER TABLE pages ADD COLUMN sent INTEGER NOT NULL DEFAULT 0;
UPDATE pages SET sent = 1 WHERE id IN (
    SELECT page FROM (
        SELECT page, row_number() OVER (PARTITION BY rater ORDER BY stage, min(number)) AS place
        FROM items WHERE answer IS NULL AND withdrawn = 0 GROUP BY rater, stage, page
    ) WHERE place <= 2
);

-- An answer is `in_conflict` if its rater had not seen the one that it would replace. It is kept,
-- does not count, and stands in `conflicts` until the rater has chosen.
ALTER TABLE answers ADD COLUMN in_conflict INTEGER NOT NULL DEFAULT 0;
CREATE TABLE conflicts (answer INTEGER PRIMARY KEY REFERENCES answers);
DROP TRIGGER answered;
CREATE TRIGGER answered AFTER INSERT ON answers WHEN NEW.in_conflict = 0 BEGIN
    UPDATE raters SET done = done + 1
        WHERE id = (SELECT rater FROM items WHERE id = NEW.item AND answer IS NULL);
    UPDATE items SET withdrawn = 0 WHERE id = NEW.item AND withdrawn = 1;
    UPDATE items SET answer = NEW.id WHERE id = NEW.item;
    DELETE FROM drafts WHERE item = NEW.item;
END;

-- The systems whose translations stand `beside` that of `system`, as a list.
ALTER TABLE pages ADD COLUMN beside TEXT NOT NULL DEFAULT '[]';

-- The marks that a rater is shown to begin with, as a list of the fields of each.
ALTER TABLE outputs ADD COLUMN suggestions TEXT;

-- An adaptive campaign deals its passages out in the order of their numbers, from 0. Each is the
-- `size` segments from `opening` on, amid those from `first` to `last`, and has gone to `raters`.
CREATE TABLE passages (
    number INTEGER PRIMARY KEY, opening INTEGER NOT NULL, size INTEGER NOT NULL,
    first INTEGER NOT NULL, last INTEGER NOT NULL, raters INTEGER NOT NULL DEFAULT 0
);

-- Each decision of the planner, made from the answers up to `last_answer`: to have the `systems`
-- judged on the passages from `start` up to `end`, or to `stop`. `spent` counts the judgments
-- planned so far. `beaten` holds {system: the best one that is shown to be better}.
CREATE TABLE rounds (
    id INTEGER PRIMARY KEY, systems TEXT NOT NULL, start INTEGER NOT NULL, "end" INTEGER NOT NULL,
    spent INTEGER NOT NULL, stop TEXT, beaten TEXT NOT NULL, last_answer INTEGER NOT NULL,
    planned TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
);
"""

# Script n takes a file from version n to n + 1. A script that was released never changes.
MIGRATIONS = [_VERSION_1, _VERSION_2]
