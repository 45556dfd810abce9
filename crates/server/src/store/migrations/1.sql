-- Times are milliseconds since 1970.
CREATE TABLE submissions (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    problem TEXT, -- NULL if it came through Judge0's API
    client TEXT NOT NULL,
    places INTEGER NOT NULL, -- how many it takes in the queue
    created INTEGER NOT NULL,
    started INTEGER,
    finished INTEGER,
    verdict TEXT, -- NULL if it is unfinished or was cancelled
    callback_due INTEGER, -- NULL if no callback is owed
    callback_failures INTEGER NOT NULL DEFAULT 0,
    job TEXT NOT NULL, -- JSON
    outcome TEXT -- JSON
) STRICT;
CREATE INDEX by_age ON submissions (finished);
CREATE INDEX by_api ON submissions (problem IS NULL);
CREATE INDEX by_callback ON submissions (callback_due) WHERE callback_due IS NOT NULL;
