-- The format of history.sqlite. A change needs an entry in store/migrations.

CREATE TABLE runs (round TEXT, time TEXT, outcome TEXT, pages INTEGER, broken INTEGER, new INTEGER, fixed INTEGER);

-- The last run's broken and fixed links. `change` is new, still or fixed.
-- `unverified_runs` counts the runs in a row that could not check the link.
-- `file` is the source file that holds the link, if that is known. The last three name the group that it was in.
CREATE TABLE changes (
    source TEXT,
    target TEXT,
    change TEXT,
    first_seen TEXT,
    unverified_runs INTEGER NOT NULL DEFAULT 0,
    file TEXT,
    cause_kind TEXT,
    cause TEXT,
    pattern TEXT
);

-- A hash of each thing that the last run could not see, or with `is_earlier` the run that it was compared with.
CREATE TABLE blind_spots (is_earlier INTEGER NOT NULL, digest INTEGER NOT NULL);

-- The click paths that led to the pages with broken links.
CREATE TABLE parents (page TEXT, parent TEXT);

-- The folders and files that the last run checked, each with the folder that `/` meant. A live site has none.
CREATE TABLE checked (root TEXT, path TEXT);

-- A number for each round, and how many of the remembered addresses it met.
CREATE TABLE rounds (number INTEGER PRIMARY KEY, round TEXT NOT NULL, addresses INTEGER NOT NULL);

-- The site's own addresses that have worked.
CREATE TABLE addresses (
    url TEXT PRIMARY KEY,
    worked_in TEXT NOT NULL,    -- numbers of rounds, as in `1-4 7-7`
    last_met INTEGER NOT NULL,  -- the last round that came across it, working or not
    digest TEXT,                -- of its content when it was last read; empty if there was too little
    has_twin INTEGER NOT NULL,  -- another page had that content at the same time
    redirects_to TEXT,          -- where it led when it last worked
    moved_to TEXT               -- where its content was found since
) WITHOUT ROWID;
