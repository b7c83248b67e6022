"""dplyr: verbs over pandas frames, with its rules for missing values, groups, order and row labels."""
