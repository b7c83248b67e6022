"""tidyr: missing values, and the long and wide forms of a frame."""
