"""The multi-label results, arranged so that each comparison is worked out in one way for every page."""

import itertools
from collections.abc import Sequence
from functools import cache

import pandas as pd

from subsetlab.chapter import YAHOO, Estimate, Lead, Results, estimate, lead_over, rows, runs_of

#: The paper's metrics, each with the sign that makes higher better.
METRICS = {"average_precision": 1, "hamming_loss": -1, "one_error": -1, "ranking_loss": -1}
#: Each judge's column of average precision.
JUDGES = {"ML-kNN": "average_precision", "ridge regression": "ridge_average_precision"}
ORTHOGONAL = ["mddm: proj", "mddm: proj, random"]
UNCORRELATED = ["mddm: spc", "mddm: spc, random"]
MDDMS = [*ORTHOGONAL, *UNCORRELATED]
MFNMIS = ["mfnmi: min", "mfnmi: mean", "mfnmi: max"]
RIVALS = ["pmu", *MFNMIS, *MDDMS]
#: In place of a number of features: as many as the paper's Lasso keeps, or as the method picks itself.
COUNT, OWN = "count", "own"
#: The seeds of the split that comes with the data, and of the random ones.
GIVEN_SPLIT, OTHER_SPLITS = 0, [1, 2, 3, 4]

_CELL = ["dataset", "method", "seed", "rule", "size"]
_STAGES = {
    "ranking=coefficients": "Lasso alone",
    "drop=none, ranking=fuzzy": "FMI alone",
    "ranking=fuzzy_excess": "Lasso + corrected FMI",
    "drop=none, ranking=fuzzy_excess": "corrected FMI alone",
    "ranking=shannon": "Lasso + Shannon",
    "drop=none, ranking=shannon": "Shannon alone",
}


def with_methods(table: pd.DataFrame) -> pd.DataFrame:
    """Add ``method``: the selector, with its variant if it has several."""
    variant = ": " + table["setting"].str.partition("=")[2]
    return table.assign(method=table["selector"] + variant.where(table["setting"] != "default", ""))


@cache
def yahoo_scores() -> pd.DataFrame:
    """Every method and variant on the five splits of the six Yahoo sets."""
    results = Results("multilabel")
    main = with_methods(results.table("scores", group=""))
    ours = with_methods(Results("selectors").table("scores", template="multilabel", group=""))
    directions = with_methods(results.table("scores", group="directions"))
    directions["method"] += ", random"
    tuned = results.table("scores", group="tuned").assign(method="lasso_fmi: tuned")
    stages = results.table("scores", group="stages")
    stages["method"] = stages["setting"].map(_STAGES)
    scores = pd.concat([main, ours, directions, tuned, stages]).join(_ridge_columns(), on=_CELL)
    return _with_test_share(scores, group="")


def _further_runs(name: str, groups: list[str]) -> pd.DataFrame:
    table = with_methods(Results("multilabel").table(name, group=groups))
    return table.replace({"method": {"mfnmi": "mfnmi: mean"}})  # its default radius


def _ridge_columns() -> pd.DataFrame:
    """The second judge's scores. Its runs repeat the main ones at fewer sizes, and choose the same subsets."""
    scores = _further_runs("scores", ["ridge"])
    return scores.groupby(_CELL).agg(
        ridge_average_precision=("ridge_average_precision", "mean"), ridge_run=("run", "first")
    )


@cache
def mulan_scores() -> pd.DataFrame:
    """The same for the five Mulan sets."""
    tables = [Results(study).table("scores", group="mulan") for study in ("multilabel", "selectors")]
    return _with_test_share(with_methods(pd.concat(tables)), group="mulan")


def _with_test_share(scores: pd.DataFrame, group: str) -> pd.DataFrame:
    sizes = Results("multilabel").table("data", group=group).set_index("dataset")
    shares = sizes["test_rows"] / (sizes["training_rows"] + sizes["test_rows"])
    return scores.assign(test_share=scores["dataset"].map(shares)).reset_index(drop=True)


def at_size(scores: pd.DataFrame, size: int | str) -> pd.DataFrame:
    """Each method's rows at a number of features, ``COUNT`` or ``OWN``, with those of "all" and "none"."""
    is_baseline = scores["method"].isin(["all", "none"])
    if isinstance(size, str):
        return scores[is_baseline | (scores["rule"] == size)]
    return scores[is_baseline | ((scores["rule"] == "fixed") & (scores["size"] == size))]


def runs_for(scores: pd.DataFrame, methods: Sequence[str], ridge: bool = False) -> list[Results]:
    """The runs behind these methods' rows, as a figure's ``source``. ``ridge`` adds those of the second judge."""
    used = rows(scores, method=list(methods))
    if not ridge:
        return runs_of(used)
    return runs_of(used, pd.DataFrame({"study": "multilabel", "run": used["ridge_run"].dropna()}))


def compare(
    scores: pd.DataFrame, methods: Sequence[str], baseline: str, value: str = "average_precision"
) -> Lead:
    """The methods' leads over a baseline on each dataset, in points. A positive lead is good for a loss too."""
    return _differences(scores, methods, baseline, value, scale=100)


def against(
    scores: pd.DataFrame, method: str, rivals: Sequence[str], value: str = "average_precision"
) -> Lead:
    """The other way round: one method's lead over each rival, under that rival's name."""
    return _differences(scores, rivals, method, value, scale=-100)


def _differences(scores: pd.DataFrame, methods: Sequence[str], baseline: str, value: str, scale: int) -> Lead:
    sign = METRICS[value.removeprefix("ridge_")]
    part = rows(scores, method=[*methods, baseline])
    return lead_over(part, baseline, value, by="method", on=("seed",), scale=scale * sign)


def mean_lead(scores: pd.DataFrame, method: str, baseline: str, value: str = "average_precision") -> Estimate:
    """The book's one answer to a comparison: splits are averaged, and the interval is over the datasets.

    The Yahoo sets are one family, so an interval over them speaks only of more sets from that source.
    """
    return estimate(compare(scores, [method], baseline, value).summary["mean"])


def by_judge(scores: pd.DataFrame, method: str, rivals: Sequence[str]) -> pd.DataFrame:
    """One row for each judge and rival, with the method's mean lead in average precision and its tests."""
    tests = {judge: against(scores, method, rivals, value).across() for judge, value in JUDGES.items()}
    return pd.concat(tests, names=["judge"]).reset_index()


@cache
def paper_table(metric: str, seed: int = GIVEN_SPLIT) -> pd.DataFrame:
    """Datasets by methods as the paper would print them: one split, the Lasso's count, four decimals."""
    split = rows(at_size(yahoo_scores(), COUNT), seed=seed)
    return split.pivot_table(metric, "dataset", "method").loc[YAHOO].round(4)


def readings() -> dict[tuple[str, str], list[str]]:
    """Each set of rivals that the paper's text allows, by its MDDM and its radius of MFNMI."""
    radii = {"smallest": MFNMIS[:1], "mean": MFNMIS[1:2], "largest": MFNMIS[2:], "all three": MFNMIS}
    return {(mddm, radius): ["pmu", mddm, *radii[radius]] for mddm, radius in itertools.product(MDDMS, radii)}


def first_places(seed: int = GIVEN_SPLIT) -> pd.DataFrame:
    """For each reading and metric, the number of sets on which Lasso + FMI is best. A tie does not count."""
    counts = {}
    for metric, sign in METRICS.items():
        table = sign * paper_table(metric, seed)
        counts[metric] = {
            reading: int((table["lasso_fmi"] > table[rivals].max(axis=1)).sum())
            for reading, rivals in readings().items()
        }
    return pd.DataFrame(counts).rename_axis(["MDDM", "radius of MFNMI"])


def first_places_elsewhere() -> pd.DataFrame:
    """The same by average precision, with a column for each random split."""
    return pd.DataFrame({seed: first_places(seed)["average_precision"] for seed in OTHER_SPLITS})


@cache
def count_timings() -> pd.DataFrame:
    """One fit of each method on the given split, at the Lasso's count."""
    return rows(_further_runs("timings", ["ridge", "cost"]), rule=COUNT, seed=GIVEN_SPLIT)


def cpu_seconds() -> pd.DataFrame:
    """Those timings as datasets by methods."""
    return count_timings().pivot_table("cpu_seconds", "dataset", "method").loc[YAHOO]


def own_size_seconds() -> pd.Series:
    """The median CPU seconds of GreedyLabels and of Lasso + FMI, each at the size that it finds."""
    ours = rows(_further_runs("timings", ["ridge"]), method="greedy_labels", rule=OWN, seed=GIVEN_SPLIT)
    medians = {
        "greedy_labels": ours["cpu_seconds"].median(),
        "lasso_fmi": cpu_seconds()["lasso_fmi"].median(),
    }
    return pd.Series(medians)
