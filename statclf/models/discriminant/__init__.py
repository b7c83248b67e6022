"""Models that describe each class by a distribution."""
