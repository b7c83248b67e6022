"""tibble: making frames that are marked as tibbles, and moving their row labels to and from a column."""
