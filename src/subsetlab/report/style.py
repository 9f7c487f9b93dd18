"""One theme, and one name, colour and marker for each method through the whole book."""

import zlib
from collections.abc import Iterable
from typing import Any

import matplotlib as mpl
import seaborn as sns
from matplotlib.markers import MarkerStyle

# Okabe and Ito's palette, and three of Paul Tol's. Methods that share a colour never share a marker.
BLUE, ORANGE, GREEN, RED, PINK, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
INDIGO, WINE, OLIVE, GREY, BLACK = "#332288", "#882255", "#999933", "#7F7F7F", "#000000"

KINDS = ("informative", "linear redundant", "non-linear redundant", "sweep", "structured noise", "noise")

_STYLES = {
    "random": ("random subsets", GREY, "."),
    "all": ("all features", BLACK, ""),
    "none": ("no features", OLIVE, ""),
    "informative": ("informative", GREEN, "*"),
    "selected": ("selected columns", BLUE, "o"),
    # objectives
    "accuracy": ("accuracy", BLUE, "o"),
    "silhouette": ("silhouette", ORANGE, "s"),
    "pca_loss": ("PCA loss", RED, "^"),
    "corrected_silhouette": ("corrected silhouette", PINK, "D"),
    "neighbor_loss": ("neighbour loss", SKY, "v"),
    # initialisations and algorithms
    "random start": ("random", INDIGO, "o"),
    "segmented": ("segmented", GREEN, "s"),
    "fixed": ("fixed", PINK, "^"),
    "sms-emoa": ("SMS-EMOA", BLUE, "o"),
    "nsga2": ("NSGA-II", SKY, "s"),
    "sparse": ("sparse-aware", GREEN, "^"),
    "random search": ("random search", GREY, "."),
    "greedy": ("greedy", ORANGE, "v"),
    "swap": ("greedy + swaps", PINK, "D"),
    "guided": ("guided", WINE, "P"),
    "rank-one": ("rank-one swaps", RED, "X"),
    # rankers
    "utsnefs": ("UtSNEFS", RED, "o"),
    "fisher": ("Fisher score", ORANGE, "s"),
    "jmi": ("JMI", GREEN, "h"),
    "rfs": ("RFS", WINE, "P"),
    "udfs": ("UDFS", PINK, "v"),
    "mcfs": ("MCFS", GREEN, "^"),
    "ndfs": ("NDFS", OLIVE, "X"),
    "laplacian": ("Laplacian score", SKY, "<"),
    "variance": ("variance", ORANGE, ">"),
    "pivoted_qr": ("pivoted QR", INDIGO, "d"),
    "greedy_pca": ("greedy PCA loss", SKY, "p"),
    "greedy_neighbors": ("GreedyNeighbors", BLUE, "D"),
    "greedy_ranks": ("GreedyRanks", BLUE, "o"),
    "blend_classes": ("BlendClasses", BLUE, "o"),
    "blend_number": ("BlendNumber", BLUE, "o"),
    # multi-label
    "lasso_fmi": ("Lasso + FMI", RED, "o"),
    "pmu": ("PMU", ORANGE, "s"),
    "scls": ("SCLS", OLIVE, "h"),
    "mfnmi": ("MFNMI", GREEN, "^"),
    "mddm": ("MDDM", PINK, "v"),
    "frequency": ("document frequency", OLIVE, "<"),
    "chi2": ("summed χ²", SKY, ">"),
    "multitask_lasso": ("multi-task Lasso", WINE, "P"),
    "greedy_least_squares": ("greedy least squares", INDIGO, "d"),
    "greedy_labels": ("GreedyLabels", BLUE, "D"),
    # kinds of feature
    "linear redundant": ("linear redundant", BLUE, "o"),
    "non-linear redundant": ("non-linear redundant", SKY, "o"),
    "sweep": ("sweep", PINK, "o"),
    "structured noise": ("structured noise", ORANGE, "o"),
    "noise": ("noise", GREY, "o"),
}
_TWO_WORD_TABLES = (
    "ability_tests", "air_fares", "bank_queues", "baseball_salaries", "biscuit_dough", "brain_tumours",
    "breast_cancer", "car_prices", "card_wages", "check_times", "college_share", "college_wages", "control_charts",
    "coupling_yield", "cylinder_bands", "elderly_cognition", "fake_news", "fresh_meats", "fringe_earnings",
    "fruit_purees", "gas_sensors", "gastric_nodes", "hepatic_injury", "hydration_energy", "insurance_claims",
    "liver_cancer", "liver_tumours", "loan_rates", "music_origin", "nine_tumours", "personal_freedom",
    "political_views", "process_yield", "road_deaths", "steel_plates", "student_dropout", "team_wins",
    "wall_following",
)  # fmt: skip
_NAMES = {
    "average_precision": "average precision",
    "hamming_loss": "Hamming loss",
    "one_error": "one-error",
    "ranking_loss": "ranking loss",
    "micro_f1": "micro F1",
    "macro_f1": "macro F1",
    "p_holm": "p, Holm-corrected",
    "coil20": "COIL-20",
    "coil100": "COIL-100",
    "cbcl": "CBCL",
    "usps": "USPS",
    "taxonomy": "synthetic data",
    "allaml": "ALL/AML",
    "alzheimer": "Alzheimer's",
    "ames": "Ames housing",
    "basehock": "BASEHOCK",
    "cpu_activity": "CPU activity",
    "parkinson_speech": "Parkinson's speech",
    "relathe": "RELATHE",
    "defects_mc1": "defects MC1",
    "defects_pc4": "defects PC4",
    "glioma_idh": "glioma IDH",
    "mfeat_fourier": "Fourier digits",
    "raman_pufa": "Raman PUFA",
    **{name: name.replace("_", " ") for name in _TWO_WORD_TABLES},
    # the benchmark's rivals
    "pareto": "Pareto search",
    "rivals:Abess": "abess",
    "rivals:Anova": "ANOVA",
    "rivals:BoostedShap": "boosted trees by SHAP",
    "rivals:Boruta": "Boruta",
    "rivals:Correlation": "correlation",
    "rivals:ElasticNet": "elastic net",
    "rivals:ExtraTreesRFE": "extra-trees RFE",
    "rivals:FastCan": "fastcan",
    "rivals:ForestImportance": "forest importance",
    "rivals:ForestRFE": "forest RFE",
    "rivals:L1Path": "L1 path",
    "rivals:Lars": "LARS",
    "rivals:LassoCV": "cross-validated Lasso",
    "rivals:LeverageScores": "leverage scores",
    "rivals:LinearRFE": "linear RFE",
    "rivals:MRMR": "mRMR",
    "rivals:MutualInformation": "mutual information",
    "rivals:PermutationImportance": "permutation importance",
    "rivals:RankedPCA": "greedy PCA loss on ranks",
    "rivals:RankedQR": "pivoted QR on ranks",
    "rivals:Recommended": "recommend, own size",
    "rivals:ReliefF": "ReliefF",
    "rivals:RFECV": "cross-validated RFE",
    **{
        name: name.title()
        for name in ("isolet", "madelon", "arts", "business", "computers", "education", "science", "society")
    },
}
_COLORS = (BLUE, ORANGE, GREEN, RED, PINK, SKY, INDIGO, WINE, OLIVE)
_MARKERS = "o^sDv<>PXh*pd"
Style = tuple[str, str, str]


def set_style(key: str, name: str | None = None, color: str | None = None, marker: str | None = None) -> None:
    """Give a method, dataset or column its own name, colour or marker in all later figures and tables.

    Parameters
    ----------
    key : str
        As it stands in the results, such as ``"mine:Spread"``.
    name, color, marker : str, default=None
        The colour and the marker are matplotlib's. What is left out stays as it is.
    """
    if color is not None and not mpl.colors.is_color_like(color):
        raise ValueError(f"{color!r} is not a colour that matplotlib knows.")
    if marker is not None:
        MarkerStyle(marker)  # raises for an unknown marker
    if name is not None:
        _NAMES[key] = name
    if color is not None or marker is not None:
        old_name, old_color, old_marker = style(key)
        _STYLES[key] = (old_name, color or old_color, old_marker if marker is None else marker)


def style(key: str) -> Style:
    """Name, colour and marker. A variant such as "mddm: spc" keeps its method's colour."""
    key = str(key)
    method, _, variant = key.partition(": ")
    draw = zlib.crc32(key.encode())
    if key in _STYLES:
        name, color, marker = _STYLES[key]
    elif variant:
        method_name, color, _ = style(method)
        is_method = method in _STYLES or method in _NAMES  # and not just text with a colon in it
        name, marker = f"{method_name} ({variant})" if is_method else key, _MARKERS[draw % 9]
    else:
        name, color, marker = key, _COLORS[draw % len(_COLORS)], "h"
    return _NAMES.get(key, name), color, marker


def styles(keys: Iterable[str]) -> dict[str, Style]:
    """The styles for one figure. A key without a style of its own gets the colour and marker least in use."""
    keys = list(dict.fromkeys(map(str, keys)))
    chosen = {key: style(key) for key in keys if key in _STYLES}
    for key in sorted(set(keys) - set(chosen)):
        name, color, marker = style(key)
        looks = [taken[1:] for taken in chosen.values()]
        used_colors = [look[0] for look in looks]
        used_markers = [look[1] for look in looks]
        if key.partition(": ")[0] not in _STYLES:
            color = min([color, *_COLORS], key=used_colors.count)
        free_markers = [other for other in [marker, *_MARKERS] if (color, other) not in looks]
        chosen[key] = (name, color, min(free_markers or [marker], key=used_markers.count))
    return chosen


def label(key: str) -> str:
    """The name that a reader sees for a method, dataset or measure."""
    return style(key)[0]


def use_theme() -> None:
    sns.set_theme(style="whitegrid", context="notebook", font_scale=0.9)
    settings: dict[Any, Any] = {
        "text.parse_math": False,  # a dollar sign in a column's name stays a dollar sign
        "grid.color": "#E8E8E8",
        "lines.markersize": 5,
        "figure.dpi": 90,
    }
    mpl.rcParams.update(settings)
