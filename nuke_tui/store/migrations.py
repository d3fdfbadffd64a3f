"""The format of `run.db`, as the steps that build it. Append; never edit a released step."""

from nuke_tui.store.database import Migrations

RUN: Migrations = (
    (
        "CREATE TABLE events (seq INTEGER PRIMARY KEY, at REAL NOT NULL, writer TEXT NOT NULL,"
        " kind TEXT NOT NULL, data TEXT NOT NULL)",
        "CREATE TABLE steps (key TEXT PRIMARY KEY, result TEXT NOT NULL)",
        "CREATE TABLE blobs (hash TEXT PRIMARY KEY, data BLOB NOT NULL)",
        "CREATE TABLE files (path TEXT PRIMARY KEY, hash TEXT NOT NULL)",
        "CREATE TABLE calls (conversation TEXT NOT NULL, turn INTEGER NOT NULL, sent TEXT NOT NULL,"
        " reply TEXT NOT NULL, PRIMARY KEY (conversation, turn))",
    ),
)
