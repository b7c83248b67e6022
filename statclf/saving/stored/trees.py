"""How a saved file holds trees.

`RECORDS` maps the name of each record in a file to its class, as in classifiers.py. Every kind of tree has its nodes in
the record "tree_nodes", which numerics/trees/checks.py tests as it is loaded.
"""

from statclf.models.trees.rpart_estimate import RpartEstimate
from statclf.models.trees.rpart_fit import Rpart
from statclf.models.trees.rpart_methods import Classification, Method, Poisson
from statclf.models.trees.tree_result import DevianceTree, Tree
from statclf.numerics.trees.nodes import Nodes, Splits
from statclf.saving.stored.record import StoredRecord, stored, stored_fit

RECORDS: dict[str, StoredRecord] = {
    "tree": stored_fit(Tree),
    "tree_estimate": stored(DevianceTree, "count classes nodes majorities"),
    "rpart": stored_fit(Rpart, control="_control", omitted="_omitted"),
    "rpart_estimate": stored(RpartEstimate, "count classes nodes method complexity cp usesurrogate grown_majority"),
    "rpart_anova": stored(Method),
    "rpart_class": stored(Classification, "prior loss uses_entropy shares names places"),
    "rpart_poisson": stored(Poisson, "shrink"),
    "tree_nodes": stored(Nodes, "number count weight risk value competitors surrogates splits"),
    "tree_splits": stored(Splits, "variable cut below merit adjusted count sides"),
}
