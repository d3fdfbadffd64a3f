"""Where runs are kept: their folders, and the SQLite file in each."""
