"""Best subset, forward and backward selection of linear models, as users call them. `numerics/subsets` searches."""
