"""The figures of a selection and of a validation, each as a vector PDF beside the CSV that it is drawn from."""

import warnings
from collections.abc import Callable

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from subsetlab.basics.estimates import estimate
from subsetlab.basics.survival import RiskSets
from subsetlab.basics.tasks import Task
from subsetlab.heldout.sizes import by_block
from subsetlab.outputs.escaping import to_csv
from subsetlab.outputs.figures import vector_pdf
from subsetlab.select.check import Check
from subsetlab.select.model.predictions import Predictions

FILES = [
    f"{stem}.{suffix}" for stem in ("sizes", "roc", "predicted", "calibration") for suffix in ("pdf", "csv")
]
#: Calibration is drawn for at most so many bins of the predictions, each of at least so many rows.
_BINS, _BIN_ROWS = 10, 40
#: Of more rows, every few are drawn as dots.
_MOST_DOTS = 5000
_MOST_TICKS = 9
#: The width of one column of a journal, in inches. A user's "$" is no formula.
_SIZE, _STYLE = (3.4, 3.2), {"text.parse_math": False, "font.size": 8, "axes.labelsize": 8}


def _files(stem: str, table: pd.DataFrame, draw: Callable[[Axes], None]) -> dict[str, str | bytes]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # the CSV has the names that the font lacks
        axes = Figure(_SIZE).subplots()
        axes.spines[["top", "right"]].set_visible(False)
        draw(axes)
        pdf = vector_pdf(axes.figure)  # type: ignore[arg-type]
    return {f"{stem}.pdf": pdf, f"{stem}.csv": to_csv(table, float_format="%.7g")}


def size_figure(check: Check) -> dict[str, str | bytes]:
    """The held-out score of the first few columns, against their number."""
    choice = check.choice
    scores = choice.judging_scores(choice.ranker_number, sorted({*choice.trials.ladder, choice.size}))
    by_size = by_block(scores, "size")
    estimates = [
        estimate(by_size[size], check.folds.test_share, (-np.inf, check.measure.perfect)) for size in by_size
    ]
    table = pd.DataFrame(estimates).rename(columns={"mean": "score"})
    table.insert(0, "size", by_size.columns)
    table["kept"] = table["size"] == choice.size

    def draw(axes: Axes) -> None:
        axes.fill_between(
            table["size"], table["low"], table["high"], alpha=0.2, linewidth=0, label="95% interval"
        )
        axes.plot(table["size"], table["score"], marker=".")
        axes.axvline(choice.size, color="grey", linestyle=":", label=f"{choice.size:,} kept")
        axes.set(xscale="log", xlabel="Number of columns", ylabel=f"Held-out {check.measure.name}")
        ticks = table["size"][:: 1 + len(table) // _MOST_TICKS]
        axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
        axes.minorticks_off()
        axes.legend(frameon=False)

    return _files("sizes", table, draw)


def performance_figures(predictions: Predictions) -> dict[str, str | bytes]:
    """The ROC curves or, for a number, predicted against observed; and the calibration."""
    outputs = {predictions.outcome.outputs[output]: output for output in predictions.calibrated}
    if not outputs:
        return {}
    quantity = predictions.outcome.quantity
    labels = f"Predicted {quantity}", "Observed"

    def lines(
        stem: str, points: Callable[[Predictions, int], pd.DataFrame], axis_labels: tuple[str, str]
    ) -> dict:
        tables = {name: points(predictions, output) for name, output in outputs.items()}
        table = pd.concat(tables, names=["output"]).reset_index("output")
        return _files(stem, table, lambda axes: _draw_against_diagonal(axes, stem, tables, axis_labels))

    if predictions.target.task == Task.NUMBER:
        first = lines("predicted", _dots, labels)
    else:
        first = lines("roc", _roc_curve, (f"1 − specificity of the {quantity}", "Sensitivity"))
    return first | lines("calibration", _calibration_bins, labels)


def _draw_against_diagonal(
    axes: Axes, stem: str, tables: dict[str, pd.DataFrame], labels: tuple[str, str]
) -> None:
    style = {"roc": "-", "predicted": ".", "calibration": "o-"}[stem]
    handles = []
    for table in tables.values():
        x, y = table.iloc[:, 0], table.iloc[:, 1]
        (line,) = axes.plot(x, y, style, markersize=3)
        if "low" in table:
            axes.vlines(x, table["low"], table["high"], color=line.get_color(), linewidth=0.8)
        handles.append(line)
    ends = [*axes.get_xlim(), *axes.get_ylim()]
    limits = min(ends), max(ends)
    axes.plot(limits, limits, ":", color="grey", zorder=0)
    axes.set(xlim=limits, ylim=limits, aspect="equal", xlabel=labels[0], ylabel=labels[1])
    if len(tables) > 1:
        axes.legend(handles, list(tables), frameon=False)


def _dots(predictions: Predictions, output: int) -> pd.DataFrame:
    dots = pd.DataFrame({"predicted": predictions.values(output), "observed": predictions.target.y})
    return dots.iloc[:: 1 + len(dots) // _MOST_DOTS]


def _roc_curve(predictions: Predictions, output: int) -> pd.DataFrame:
    """For survival, of the event by the horizon. A row that was censored earlier is made up for by later events."""
    target, horizon = predictions.target, predictions.outcome.horizon
    if horizon is None:
        is_case, weights = target.outputs[:, output], None
    else:
        is_case = target.y["time"] <= horizon
        weights = np.where(is_case, RiskSets(target.y).event_shares(), 1.0)
    false_rates, true_rates, thresholds = roc_curve(
        is_case, predictions.values(output), sample_weight=weights
    )
    return pd.DataFrame(
        {"false_positive_rate": false_rates, "true_positive_rate": true_rates, "threshold": thresholds}
    )


def _calibration_bins(predictions: Predictions, output: int) -> pd.DataFrame:
    values = predictions.values(output)
    n_bins = np.clip(len(values) // _BIN_ROWS, 2, _BINS)
    bins = np.searchsorted(np.quantile(values, np.arange(1, n_bins) / n_bins), values)
    records = []
    for rows in pd.Series(bins).groupby(bins).indices.values():
        observed = predictions.take(rows).observed(output)
        records.append((values[rows].mean(), observed.mean, observed.low, observed.high, len(rows)))
    return pd.DataFrame(records, columns=["predicted", "observed", "low", "high", "rows"])
