"""The pictures of base R, drawn through matplotlib."""
