"""The search for nearest neighbours. `search` has the rule and the way in, and the other modules serve it."""
