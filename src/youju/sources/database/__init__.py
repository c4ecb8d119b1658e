"""Tables and queries of PostgreSQL, MySQL, MariaDB and SQLite as a source of evidence."""
