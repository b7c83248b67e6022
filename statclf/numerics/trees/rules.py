"""What a tree is grown from, besides its response: the predictors, and the rules of growth."""

from statclf.internal import internal_dataclass
from statclf.numerics.trees.nodes import Floats, Integers

# With three or more classes, every subset of a factor's levels must be tried at every node. So many levels have half a
# million splits, which take about a tenth of a second, and each further level doubles that.
MAX_SUBSET_LEVELS = 20


@internal_dataclass(eq=False)
class Predictors:
    values: Floats
    """A row for each variable and a column for each case. A factor has its codes from 0, and a gap is NaN."""
    levels: Integers
    """The number of levels of each variable that is split by subsets. It is 0 for one that is split by a cut."""


@internal_dataclass(eq=False, kw_only=True)
class Rules:
    min_split: float
    """The least size of a node that may be split."""
    min_leaf: float
    """The least size of either side of a split."""
    sizes_are_weights: bool = False
    """Whether a size is a sum of weights, and not a number of rows."""
    cuts_at_weightless: bool = False
    """Whether a row of no weight has a say in where a cut falls. It then goes right where no split decides it."""
    max_depth: int = 30
    min_gain: float = 0.0
    """A split must lower the impurity by more than this."""
    min_complexity: float | None = None
    """If given, a branch is kept only if it lowers the risk by more than this for each of its splits."""
    lower_mean_left: bool = True
    """Whether the side of a cut that has the lower mean response goes left, and not the side below the cut."""
    sums_by_first_variable: bool = False
    """Whether values below the root are summed in the order of the first variable, which can change a last digit."""
    costs: Floats | None = None
    """What the gain of each variable is divided by."""
    competitors: int = 0
    surrogates: int = 0
    """The most competitors and surrogates to record at a node."""
    surrogates_by_share: bool = False
    """Whether a surrogate's agreement is a share of the rows that have its variable, and not of all the rows."""
    use_surrogates: bool = False
    use_majority: bool = False
    """Whether a row that no split decides goes with the majority. If not, it stays at the inner node."""
