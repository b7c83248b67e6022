"""Classification and regression trees. `growing` is the way in, and `nodes` describes what it gives."""
