"""The tests of an introductory course, which take samples or tables of counts and not fitted models."""
