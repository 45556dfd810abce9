-- Uploaded problems. They are here so that a copy of this one file holds everything.
CREATE TABLE packages (
    name TEXT NOT NULL UNIQUE,
    bytes INTEGER NOT NULL,
    zip BLOB NOT NULL
) STRICT;
-- The sizes are added up for every result, and this keeps them on few pages.
CREATE INDEX by_size ON packages (bytes);
