"""Random draws, equal to R's after `set_seed`."""
