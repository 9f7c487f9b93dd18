"""The cost chapter's tables and figure, from the stored timings."""

import pandas as pd
from matplotlib.figure import Figure

from subsetlab.chapter import BLUE, RED, Results, label, legend, log_axis, panels, rows, show_text

OURS = "subsetlab"
_JOBS = {
    "pca_loss_one_hot": "PCA loss, one-hot table",
    "forest": "forest accuracy",
    "divergence": "UtSNEFS's loss and gradient",
    "search": "a whole search",
    "rank_one": "rank-one search, 50 sizes",
    "greedy": "greedy least squares",
    "equal_budget_front": "search with labels",
    "mlknn": "ML-kNN",
}


def timed_results(study: str) -> Results:
    """A timing study's results, or the published ones with a notice if this system had to skip its runs."""
    results = Results(study)
    if (results.table("timings")["status"] == "skipped").any():
        show_text("This system cannot run the timings, so the published ones are shown.", strong=True)
        return Results(study, source="published")
    return results


def read_timings(results: Results) -> pd.DataFrame:
    """The study's timings, with each job under the name that a reader sees."""
    timings = results.table("timings")
    keys = timings["job"].str.removeprefix("cost.experiment.jobs:")
    return timings.assign(job=[_JOBS.get(key, label(key)) for key in keys])


def pair_up(timings: pd.DataFrame) -> pd.DataFrame:
    """One row for each time that both sides met the same data. ``ratio`` is their time over ours."""
    keys = ["group", "job", "dataset", "rows", "features", "seed"]
    theirs = timings[timings["side"] != OURS]
    pairs = rows(timings, side=OURS).merge(theirs, on=keys, suffixes=("", "_theirs"))
    pairs["stopped"] = pairs["status_theirs"] == "stopped"
    # A side that was stopped took at least the limit.
    their_seconds = pairs["seconds_theirs"].mask(pairs["stopped"], pairs["limit_seconds"])
    pairs["ratio"] = their_seconds / pairs["seconds"]
    return pairs


def speed_table(pairs: pd.DataFrame) -> pd.DataFrame:
    """For each job: the other side, our time, and the median, lowest and highest ratio."""
    by_job = pairs.groupby("job", sort=False)
    other_side = by_job["side_theirs"].first()
    columns = {
        "against": other_side.mask(by_job["stopped"].any(), other_side + " (stopped)"),
        "times faster": by_job["ratio"].median(),
        "lowest": by_job["ratio"].min(),
        "highest": by_job["ratio"].max(),
        "our seconds": by_job["seconds"].median(),
    }
    return pd.DataFrame(columns)


def quality_table(pairs: pd.DataFrame) -> pd.DataFrame:
    """For each job: the mean quality of both results, where both sides finished."""
    by_job = pairs.dropna(subset="quality_theirs").groupby("job", sort=False)
    columns = {
        "measure": by_job["measure"].first(),
        "ours": by_job["quality"].mean(),
        "theirs": by_job["quality_theirs"].mean(),
    }
    return pd.DataFrame(columns)


def memory_table(pairs: pd.DataFrame) -> pd.DataFrame:
    """For each job: both sides' largest rise in peak memory, where both finished."""
    by_job = pairs[~pairs["stopped"]].groupby("job", sort=False)
    return pd.DataFrame(
        {"our megabytes": by_job["megabytes"].max(), "their megabytes": by_job["megabytes_theirs"].max()}
    )


def growth_figure(timings: pd.DataFrame) -> Figure:
    """A panel of times for each job, with a line for each side as the rows grow and another as the features do."""
    jobs = rows(timings, status="done").groupby("job", sort=False)
    figure, axes = panels(len(jobs), height=1.45, sharex=True)
    growths = [("rows", "features", "-o"), ("features", "rows", "--s")]
    for axis, (job, part) in zip(axes, jobs, strict=True):
        for side, own in part.groupby("side"):
            who, color = ("ours", BLUE) if side == OURS else ("theirs", RED)
            for grown, fixed, line_style in growths:
                line = own[own[fixed] == timings[fixed].min()]
                factor = line[grown] / timings[grown].min()
                name = f"{who}, more {grown}"
                axis.loglog(factor, line["seconds"], line_style, markersize=3, color=color, label=name)
        axis.set_title(job)
        axis.set_xticks([1, 3, 10], ["1×", "3×", "10×"])
        axis.minorticks_off()
        log_axis(axis.yaxis, *axis.get_ylim())
    figure.supylabel("seconds", fontsize="medium")
    legend(figure)
    return figure
