"""Reading delimited text files."""
