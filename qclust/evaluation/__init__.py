"""How good a tree is: against known classes, and as something to browse."""

from qclust.evaluation.browsing import browsing_cost, categorize, flat_list
from qclust.evaluation.f_measure import f_measure

__all__ = ["browsing_cost", "categorize", "f_measure", "flat_list"]
