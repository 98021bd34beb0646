"""Full-text search of all stored mail, on SQLite's FTS5 (https://sqlite.org/fts5.html)."""
