"""R's `[`, `[[` and `$`, and assignment into them. Everything here counts from 1 and returns a new value."""
