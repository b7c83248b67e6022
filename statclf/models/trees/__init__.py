"""Classification and regression trees: what all share, and the models of R's packages tree and rpart."""
