"""R's language: its tokens, the tree of an expression, and the ways from text to tree and back."""
