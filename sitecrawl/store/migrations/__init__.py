"""The formats of the ledger and the history, and the migrations that bring older files up to date.

To change a format, edit its schema file, and put the SQL that does the same to an existing file
in its table below, under the version that it leads to:

    2: "ALTER TABLE urls ADD COLUMN checked TEXT;",

A new column goes last in the schema, where ALTER TABLE puts it. A released entry is never edited.
An entry holds no BEGIN, COMMIT or VACUUM, since all of them run in one transaction.
"""

from sitecrawl.store.migrations.file_format import FileFormat, FormatError

__all__ = ["HISTORY_FORMAT", "LEDGER_FORMAT", "FileFormat", "FormatError"]

LEDGER_MIGRATIONS = {
    2: """
        ALTER TABLE urls ADD COLUMN link_text TEXT NOT NULL DEFAULT '';
        ALTER TABLE urls ADD COLUMN referrer INTEGER;
        ALTER TABLE urls ADD COLUMN referrer_encoding TEXT NOT NULL DEFAULT '';
        ALTER TABLE urls ADD COLUMN location_fragment TEXT;
        ALTER TABLE urls ADD COLUMN variant_kind TEXT;
        CREATE INDEX by_kind ON urls (variant_kind, state) WHERE variant_kind IS NOT NULL;
        CREATE TABLE kinds (kind TEXT PRIMARY KEY, allowed INTEGER, fruit INTEGER NOT NULL) WITHOUT ROWID;
        ALTER TABLE documents ADD COLUMN encoding TEXT NOT NULL DEFAULT '';
        ALTER TABLE documents ADD COLUMN noindex INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE documents ADD COLUMN text_digest TEXT NOT NULL DEFAULT '';
        ALTER TABLE documents ADD COLUMN login_form INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE urls ADD COLUMN bytes INTEGER;
        ALTER TABLE urls ADD COLUMN seconds REAL;
        ALTER TABLE urls ADD COLUMN answered_at REAL;
        CREATE TABLE facts (id INTEGER PRIMARY KEY, facts TEXT NOT NULL, text TEXT NOT NULL);
    """,
    3: """
        ALTER TABLE urls ADD COLUMN family TEXT;
        CREATE INDEX by_family ON urls (family, lane, depth, url) WHERE state = 1 AND lane NOT IN (0, 1);
        ALTER TABLE kinds ADD COLUMN is_real INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE kinds ADD COLUMN read INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE kinds ADD COLUMN waste INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE documents ADD COLUMN vocabulary TEXT NOT NULL DEFAULT '';
        CREATE TABLE turns (id INTEGER PRIMARY KEY);
        CREATE TABLE sitemap_links (
            url TEXT, page TEXT, hreflang TEXT, sitemap INTEGER NOT NULL, PRIMARY KEY (url, page, hreflang)
        ) WITHOUT ROWID;
        UPDATE urls SET family = variant_kind;
        UPDATE urls SET lane = 1 WHERE lane = 2 AND family IS NULL;
    """,
}
HISTORY_MIGRATIONS = {
    2: """
        ALTER TABLE changes ADD COLUMN unverified_runs INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE changes ADD COLUMN file TEXT;
        CREATE TABLE checked (root TEXT, path TEXT);
    """,
    3: """
        ALTER TABLE changes ADD COLUMN cause_kind TEXT;
        ALTER TABLE changes ADD COLUMN cause TEXT;
        ALTER TABLE changes ADD COLUMN pattern TEXT;
        CREATE TABLE blind_spots (is_earlier INTEGER NOT NULL, digest INTEGER NOT NULL);
        CREATE TABLE rounds (number INTEGER PRIMARY KEY, round TEXT NOT NULL, addresses INTEGER NOT NULL);
        CREATE TABLE addresses (
            url TEXT PRIMARY KEY,
            worked_in TEXT NOT NULL,
            last_met INTEGER NOT NULL,
            digest TEXT,
            has_twin INTEGER NOT NULL,
            redirects_to TEXT,
            moved_to TEXT
        ) WITHOUT ROWID;
    """,
}

LEDGER_FORMAT = FileFormat(int.from_bytes(b"site"), "ledger/schema.sql", LEDGER_MIGRATIONS)
HISTORY_FORMAT = FileFormat(int.from_bytes(b"sith"), "history.sql", HISTORY_MIGRATIONS)
