"""Feature selectors, as scikit-learn estimators.

They work in a ``Pipeline``, keep pandas column names, take sparse input, and say through ``uses_labels``
whether they look at ``y``.
"""

from subsetlab.selectors.advice import recommend
from subsetlab.selectors.base import Ranker
from subsetlab.selectors.blend.classes import BlendClasses
from subsetlab.selectors.blend.number import BlendNumber
from subsetlab.selectors.discoveries.selector import Discoveries
from subsetlab.selectors.fisher import FisherScore
from subsetlab.selectors.greedy.labels import GreedyLabels
from subsetlab.selectors.greedy.least_squares import GreedyLeastSquares
from subsetlab.selectors.greedy.neighbors import GreedyNeighbors
from subsetlab.selectors.greedy.pca import GreedyPCA
from subsetlab.selectors.greedy.ranks import GreedyRanks
from subsetlab.selectors.jmi import JMI
from subsetlab.selectors.lasso_fmi import LassoFMI
from subsetlab.selectors.multilabel.mddm import MDDM
from subsetlab.selectors.multilabel.mfnmi import MFNMI
from subsetlab.selectors.multilabel.multitask_lasso import MultiTaskLassoPath
from subsetlab.selectors.multilabel.pmu import PMU
from subsetlab.selectors.multilabel.scls import SCLS
from subsetlab.selectors.pareto import ParetoSelector
from subsetlab.selectors.residuals import ResidualCorrelation
from subsetlab.selectors.rfs import RFS
from subsetlab.selectors.simple import DocumentFrequency, PivotedQR, RandomSubset, SummedChi2, Variance
from subsetlab.selectors.spectral.laplacian import LaplacianScore
from subsetlab.selectors.spectral.mcfs import MCFS
from subsetlab.selectors.spectral.ndfs import NDFS
from subsetlab.selectors.spectral.udfs import UDFS
from subsetlab.selectors.utsnefs import UtSNEFS

#: The short names that study files use.
SELECTORS = {
    "blend_classes": BlendClasses,
    "blend_number": BlendNumber,
    "greedy_ranks": GreedyRanks,
    "pareto": ParetoSelector,
    "greedy_neighbors": GreedyNeighbors,
    "greedy_labels": GreedyLabels,
    "utsnefs": UtSNEFS,
    "fisher": FisherScore,
    "jmi": JMI,
    "rfs": RFS,
    "udfs": UDFS,
    "mcfs": MCFS,
    "ndfs": NDFS,
    "laplacian": LaplacianScore,
    "variance": Variance,
    "pivoted_qr": PivotedQR,
    "greedy_pca": GreedyPCA,
    "random": RandomSubset,
    "lasso_fmi": LassoFMI,
    "pmu": PMU,
    "scls": SCLS,
    "mfnmi": MFNMI,
    "mddm": MDDM,
    "frequency": DocumentFrequency,
    "chi2": SummedChi2,
    "multitask_lasso": MultiTaskLassoPath,
    "greedy_least_squares": GreedyLeastSquares,
}

# By task, in the order of the manual's reference.
__all__ = [
    "recommend",
    "Discoveries",
    # For classes or a number
    "BlendClasses",
    "BlendNumber",
    "GreedyLeastSquares",
    "JMI",
    "FisherScore",
    "RFS",
    # For survival
    "ResidualCorrelation",
    # Without labels
    "GreedyRanks",
    "GreedyNeighbors",
    "GreedyPCA",
    "UtSNEFS",
    "UDFS",
    "MCFS",
    "NDFS",
    "LaplacianScore",
    "PivotedQR",
    "Variance",
    # For many labels
    "GreedyLabels",
    "LassoFMI",
    "PMU",
    "SCLS",
    "MFNMI",
    "MDDM",
    "MultiTaskLassoPath",
    "SummedChi2",
    "DocumentFrequency",
    # For any task
    "ParetoSelector",
    "RandomSubset",
    "Ranker",
    "SELECTORS",
]
