"""How a saved file holds trees.

`RECORDS` maps the name of each record in a file to its class, as in classifiers.py. Every kind of tree has its nodes in
the record "tree_nodes", which numerics/trees/checks.py tests as it is loaded.
"""

from statclf.models.trees.tree_result import DevianceTree, Tree
from statclf.numerics.trees.nodes import Nodes, Splits
from statclf.saving.stored.record import StoredRecord, stored, stored_fit

RECORDS: dict[str, StoredRecord] = {
    "tree": stored_fit(Tree),
    "tree_estimate": stored(DevianceTree, "count classes nodes majorities"),
    "tree_nodes": stored(Nodes, "number count weight risk value competitors surrogates splits"),
    "tree_splits": stored(Splits, "variable cut below merit adjusted count sides"),
}
