"""Support vector machines, as in R's package e1071."""
