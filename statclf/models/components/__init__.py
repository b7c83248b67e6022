"""Principal components, and regressions on components."""
