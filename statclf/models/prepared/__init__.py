"""A model together with the steps that prepare its columns, which is what caret's `train` predicts by."""
