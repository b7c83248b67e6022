"""The tests of an introductory course."""
