"""Models in files, without their data."""
