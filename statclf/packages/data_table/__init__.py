"""data.table's reader and writer, and its tables. Its query language is not here."""
