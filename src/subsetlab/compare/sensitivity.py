"""How an entrant's score depends on one parameter, while the others keep their own values."""

from collections import UserString
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from subsetlab.compare.contest import Contest
from subsetlab.compare.exhibit import Exhibit
from subsetlab.league.standings import BASELINES, League
from subsetlab.protocols.entrants import setting_name
from subsetlab.report.figures import legend, panels
from subsetlab.report.style import style, styles
from subsetlab.study.studies import slug

_TO_DEFAULT = "lead over its default"


def sensitivities(contest: Contest) -> list[Exhibit]:
    sweeps = {name: values for entrant in contest.entrants for name, values in entrant.sweeps.items()}
    return [_sensitivity(contest, name, values) for name, values in sweeps.items()]


def _sensitivity(contest: Contest, parameter: str, values: list[Any]) -> Exhibit:
    entrants = [entrant for entrant in contest.entrants if parameter in entrant.sweeps]
    defaults = [entrant.setting[parameter] for entrant in entrants if parameter in entrant.setting]
    # A default that all share belongs among the values, and has been run anyway.
    shown = list(values)
    if defaults and defaults.count(defaults[0]) == len(entrants) and defaults[0] not in values:
        shown.append(defaults[0])
    if all(isinstance(value, int | float) for value in shown):
        shown.sort()
    rows = {}
    for entrant in entrants:
        for value in shown:
            setting = {parameter: value} if value in values else {}
            # A table would take a plain str for a key, and print "all" as "all features".
            rows[entrant.key, UserString(value)] = _row(contest, entrant.key, setting)
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["new method", f"value of {parameter}"])
    measure = contest.task.measure
    caption = (
        f"The sensitivity to {parameter} on {contest.scope}, in points of {measure}, with 95% "
        "intervals over the families. The other parameters keep their defaults, which the protocol states. "
        "The scores are those of the test rows, so a value that is chosen by them needs other tables to confirm it."
    )
    levels = contest.league.standings().loc[list(BASELINES), "mean score"]
    return Exhibit(
        f"{contest.stem}-sensitivity-{slug(parameter).replace('.', '-')}",
        f"Sensitivity to {parameter}",
        table,
        figure=_figure(table, parameter, measure, levels, contest.colors),
        figure_caption=caption,
        pattern={"mean score": ".1f", _TO_DEFAULT: "+.1f", "lead over random": "+.1f"},
    )


def _row(contest: Contest, key: str, setting: dict[str, Any]) -> dict[str, Any]:
    means = contest.means
    swept = means[(means["selector"] == key) & (means["setting"] == setting_name(setting))]
    others = contest.league.means[contest.league.means["selector"].isin([key, "random"])]
    league = League(pd.concat([swept.assign(selector="swept"), others]), focus="swept")
    return {
        "mean score": league.points()["swept"].groupby(league.families).mean().mean(),
        _TO_DEFAULT: league.lead_of(key),
        "lead over random": league.lead_of("random"),
        "tables not finished": int(league.unfinished()["swept"].sum()),
    }


def _figure(
    table: pd.DataFrame, parameter: str, measure: str, levels: pd.Series, colors: dict[str, str]
) -> Figure:
    """The values stand at equal steps, since they may be words, or numbers from zero over several decades."""
    figure, (scores, leads) = panels(2)
    keys, values = table.index.unique(0), list(map(str, table.index.unique(1)))
    for order, (key, (name, _, marker)) in enumerate(styles(keys).items()):
        rows, color = table.loc[key], colors[key]
        places = [place + 0.08 * (order - (len(keys) - 1) / 2) for place in range(len(values))]
        scores.plot(places, rows["mean score"], color=color, marker=marker, label=name)
        gaps = rows[_TO_DEFAULT]
        leads.plot(places, [gap.mean for gap in gaps], color=color, marker=marker, linestyle="")
        leads.vlines(places, [gap.low for gap in gaps], [gap.high for gap in gaps], color=color)
    for baseline, level in levels.items():
        name, color, _ = style(str(baseline))
        scores.axhline(level, color=color, linestyle=":" if baseline == "all" else "--", label=name)
    leads.axhline(0, color="black", linewidth=0.8)
    scores.set_ylabel(f"{measure}, in points")
    leads.set_ylabel(_TO_DEFAULT)
    for axis in (scores, leads):
        axis.set_xticks(range(len(values)), values, rotation=45 if sum(map(len, values)) > 20 else 0)
        axis.set(xlabel=parameter, xlim=(-0.5, len(values) - 0.5))
    legend(figure)
    return figure
