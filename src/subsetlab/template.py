"""What a template imports, and so do the methods and jobs that it runs. The manual's reference describes each name.

These names stay where they are from one release to the next, whichever room of the package they live in.
Importing this module inside a study also makes the modules in ``book/extensions`` importable.
"""

from subsetlab.basics.preprocessing import center, standardize
from subsetlab.basics.ranks import rank_columns
from subsetlab.basics.samples import sample_rows
from subsetlab.basics.settings import Count, Settings
from subsetlab.basics.targets import Target
from subsetlab.compiled.neighbors import nearest_neighbors
from subsetlab.heldout.folds import deal
from subsetlab.heldout.judge import Judge
from subsetlab.heldout.sizes import ladder
from subsetlab.judges import make_judge
from subsetlab.judges.loading import import_lightgbm
from subsetlab.judges.neighbors import neighbor_accuracy
from subsetlab.names import resolve
from subsetlab.objectives import make_objective
from subsetlab.objectives.pca_loss import principal_scores
from subsetlab.protocols.baseline import BaselineSettings
from subsetlab.protocols.benchmark import BenchmarkSettings
from subsetlab.protocols.clustering import AllRowsSettings
from subsetlab.protocols.cost import CostSettings, Job
from subsetlab.protocols.entrants import make_selector
from subsetlab.protocols.fitting import Reduction, fit_sizes
from subsetlab.protocols.folds import BenchmarkFolds, draw_folds
from subsetlab.protocols.front import TEST_SHARE, FrontSettings
from subsetlab.protocols.loop import Protocol, Trial
from subsetlab.protocols.multilabel import MultilabelSettings
from subsetlab.protocols.ranking import RankingSettings
from subsetlab.protocols.scoring import accuracy, class_scores, label_scores
from subsetlab.protocols.settings import DataSettings
from subsetlab.protocols.splits import Split, stratified_split
from subsetlab.report.display import show_figure, show_table, show_text
from subsetlab.report.figures import curves, panels, pixel_map
from subsetlab.report.statistics import summarize
from subsetlab.report.style import KINDS
from subsetlab.report.tables import estimates, grid
from subsetlab.search.fronts import hypervolume
from subsetlab.select import TableSelector, report_page
from subsetlab.select.settings import SelectSettings
from subsetlab.selectors import SELECTORS, ParetoSelector
from subsetlab.selectors.base import Selector, descending, fit_input
from subsetlab.selectors.blend.elimination import elimination_order
from subsetlab.selectors.graphs import unit_scale
from subsetlab.selectors.greedy.forward_loss import ForwardLoss
from subsetlab.selectors.greedy.order import greedy_order
from subsetlab.study.notebook import read_parameters, save
from subsetlab.study.project import allow_imports_here

# In the order of the manual's reference.
__all__ = [
    "read_parameters", "save", "Settings", "DataSettings", "resolve", "make_selector",
    "RankingSettings", "MultilabelSettings", "BenchmarkSettings", "FrontSettings", "BaselineSettings",
    "AllRowsSettings", "CostSettings", "Job", "Protocol", "Trial", "Reduction",
    "Split", "stratified_split", "draw_folds", "BenchmarkFolds", "fit_sizes",
    "class_scores", "make_judge", "accuracy", "neighbor_accuracy", "label_scores",
    "Selector", "fit_input", "Target", "center", "standardize", "unit_scale", "rank_columns", "principal_scores",
    "sample_rows", "descending", "nearest_neighbors", "greedy_order", "ForwardLoss", "elimination_order",
    "make_objective", "hypervolume", "SelectSettings", "Judge", "deal", "ladder",
    "ParetoSelector", "TableSelector", "report_page", "import_lightgbm",
    "summarize", "estimates", "grid", "curves", "panels", "pixel_map", "show_figure", "show_table", "show_text",
    "SELECTORS", "KINDS", "TEST_SHARE", "Count",
]  # fmt: skip

allow_imports_here()
