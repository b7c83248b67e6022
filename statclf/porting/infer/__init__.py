"""The stage that infers each value's kind, and with it the operation that is to compute the value.

The two decide each other: `d["y"]` is right only where `d` is a frame, and is a Series where the verb gives an array.
"""
