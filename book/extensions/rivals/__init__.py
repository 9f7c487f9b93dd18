"""The benchmark's rivals, from their own libraries, behind the interface of our selectors.

Each adapter prepares the input as the library's documentation asks, and reads an order from its result.
fast-select, fastcan, abess, Boruta and scikit-survival come with the extra `benchmark`. They and LightGBM are imported
only when fitted. Every bound on cost depends on the table's shape and never on a clock, so a rerun picks the
same columns.
"""

from .elimination import ExtraTreesRFE, ForestRFE, LinearRFE
from .filters import MRMR, Anova, Correlation, ReliefF
from .linear import Abess, ElasticNet, FastCan, L1Path, Lars
from .mutual_information import MutualInformation
from .own_size import RFECV, Boruta, LassoCV, Recommended
from .survival import CoxBoosting, CoxElasticNet, CoxLasso, CoxScore
from .trees import BoostedShap, ForestImportance, PermutationImportance
from .unlabelled import LeverageScores, RankedPCA, RankedQR

__all__ = [
    "Anova", "Correlation", "MutualInformation", "MRMR", "ReliefF",
    "L1Path", "Lars", "ElasticNet", "FastCan", "Abess",
    "ForestImportance", "PermutationImportance", "BoostedShap",
    "ForestRFE", "ExtraTreesRFE", "LinearRFE",
    "LassoCV", "RFECV", "Boruta", "Recommended",
    "LeverageScores", "RankedPCA", "RankedQR",
    "CoxScore", "CoxLasso", "CoxElasticNet", "CoxBoosting",
]  # fmt: skip
