"""How strongly each variable, taken alone, goes with a response."""
