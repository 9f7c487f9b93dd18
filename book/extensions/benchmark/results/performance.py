"""How each method fared in a league, in sentences that say no more than the intervals allow."""

import re

import numpy as np
import pandas as pd

from subsetlab.chapter import (
    AHEAD,
    BASELINES,
    BEHIND,
    JUDGES,
    LEVEL,
    MIN_FAMILIES,
    UNDECIDED,
    Estimate,
    League,
    label,
    words,
)

from benchmark.results.divisions import Division
from benchmark.results.partial import entered, standing

_RELATIONS = {AHEAD: "ahead of", LEVEL: "level with", BEHIND: "behind"}


def reports(division: Division) -> dict[str, str]:
    """For each method of the league, paragraphs and a folded table, as MyST."""
    return _own_size_reports(division) if division.own_size else _fixed_size_reports(division)


def partial_report(method: str, division: Division) -> str:
    """What a partial entry entered, and how it fared on just that."""
    entry = division.partial_entries[method]
    if entry is None:
        return (
            f"It takes no place, as it has entered none of the {division.role} tables and sizes that count."
        )
    opening = (
        f"It has entered {literal(entered(entry, division))}. As a partial entry it takes no place, and changes no "
        "other method's numbers."
    )
    if entry.league.families.nunique() >= MIN_FAMILIES:
        opening += f" On just what it entered, it would rank {standing(entry)}."
    return f"{opening}\n\n{reports(entry)[method]}"


def literal(text: str) -> str:
    """A name of the reader's choice as MyST, in which none of its characters is markup."""
    return re.sub(r"[\\`*_\[\]<>{}$&#|~]", r"\\\g<0>", text)


def _parts(division: Division) -> dict[tuple[str, str], League]:
    """The league by each kind and width of table, judge and size. A key is the aspect and its value."""
    league, parts = division.league, {}
    for aspect in ("kind", "width"):
        for value, tables in division.tables.groupby(aspect, observed=True):
            parts[aspect, str(value)] = league.on(tables.index)
    for judge in league.judges:
        parts["judge", JUDGES.get(judge, judge)] = league.judged_by([judge])
    if not division.own_size:
        parts |= {("size", str(size)): league.at([size]) for size in league.sizes}
    return parts


def _fixed_size_reports(division: Division) -> dict[str, str]:
    league, parts = division.league, _parts(division)
    standings, ranking = league.standings(), league.ranking()
    shares = pd.DataFrame({key: part.shares() for key, part in parts.items()})
    found = {}
    for method, row in standings.iterrows():
        has_place = method not in BASELINES and method != league.focus  # only a partial entry is a focus here
        place = f"ranks {ranking.index(method) + 1} of {len(ranking)} and " if has_place else ""
        sentences = [
            f"On {division.scope}, it {place}wins {row['duels won'].prose('per cent', '.0f')} of its duels."
        ]
        if method in BASELINES:
            found[method] = sentences[0]
            continue
        over_random = league.versus(method, "random").typical
        sentences.append(
            f"Its typical lead over random subsets is {over_random.prose('points')} of {division.measure}."
        )
        sentences += [_verdicts(league, method), _costs(row, row["relative time"])]
        own = shares.loc[method]
        sides = {
            "It wins most of its duels": [key for key, share in own.items() if share.low > 50],
            "It loses most of its duels": [key for key, share in own.items() if share.high < 50],
        }
        otherwise = (
            "No kind or width of table, judge or size shows it clearly winning or losing most of its duels."
        )
        table = _folded_table(parts, "duels won (%)", [_share_text(share) for share in own])
        found[method] = "\n\n".join([" ".join(sentences), _sides(sides, parts, otherwise), table])
    return found


def _own_size_reports(division: Division) -> dict[str, str]:
    league, parts = division.league, _parts(division)
    found = {}
    for method, row in league.standings().iterrows():
        verdict = row["against all features"]
        sentences = [
            f"On {division.scope}, it keeps a median of {row['per cent kept'].prose('per cent')} of the features.",
            f"Its typical lead over all features is {row['typical lead'].prose('points')} of {division.measure}.",
            "That comparison is undecided." if verdict == UNDECIDED else f"It is {_RELATIONS[verdict]} them.",
            f"Its median lead over as many random features is {row['lead over as many random'].prose('points')}.",
            _costs(row, row["relative time"].mean),
        ]
        duels = {key: part.versus(method, "all") for key, part in parts.items()}
        sides = {
            f"It is {relation} all features": [key for key, duel in duels.items() if duel.verdict == word]
            for word, relation in _RELATIONS.items()
        }
        otherwise = "No kind or width of table and no judge decides its comparison with all features."
        leads = [duel.typical.text("+.1f") for duel in duels.values()]
        table = _folded_table(parts, "typical lead over all features", leads)
        found[method] = "\n\n".join([" ".join(sentences), _sides(sides, parts, otherwise), table])
    return found


def _share_text(share: Estimate) -> str:
    """With a decimal where an end would be rounded to 50, whose side decides whether most duels are won."""
    return share.text(".1f" if 50 in np.round([share.low, share.high]) else ".0f")


def _verdicts(league: League, method: str) -> str:
    if league.families.nunique() < MIN_FAMILIES:
        return "These tables are too few to decide any comparison."
    others = [*(name for name in league.ranking() if name != method), "random"]
    verdicts = {other: league.versus(method, other).verdict for other in others}
    sentences = []
    for word, relation in _RELATIONS.items():
        if names := [other for other in others if verdicts[other] == word]:
            sentences.append(f"It is {relation} {literal(words(names))}.")
    undecided = [other for other in others if verdicts[other] == UNDECIDED]
    if not sentences:
        return "Every comparison with another method is undecided."
    if undecided:
        named = literal(label(undecided[0])) if len(undecided) == 1 else f"the other {len(undecided)}"
        sentences.append(f"Against {named} it is undecided.")
    return " ".join(sentences)


def _costs(row: pd.Series, ratio: float) -> str:
    # A fit that is faster than the clock resolves is stored as 0.
    seconds = _rounded(row["CPU seconds"]) if row["CPU seconds"] else "under 0.001"
    text = (
        f"A fit takes a median of {seconds} CPU seconds, and {_rounded(ratio)} times as long as "
        f"the league's median method on the same table."
    )
    if pd.notna(row["stability"]):  # a projection chooses no features
        text += f" Its stability is {row['stability']:.2f}."
    if count := int(row["tables not finished"]):
        text += f" It did not finish {count} of the tables, where it gets the score of random subsets."
    return text


def _rounded(value: float) -> str:
    """Two significant digits, without an exponent."""
    return np.format_float_positional(value, precision=2, fractional=False, trim="-")


def _sides(
    sides: dict[str, list[tuple[str, str]]], parts: dict[tuple[str, str], League], otherwise: str
) -> str:
    sentences = [f"{opening} {_places(keys, list(parts))}." for opening, keys in sides.items() if keys]
    return " ".join(sentences) or otherwise


def _places(keys: list[tuple[str, str]], every_key: list[tuple[str, str]]) -> str:
    phrasings = {
        "kind": ("on tables whose kind is {either}", "on every kind of table"),
        "width": ("on tables with {either}", "at every width"),
        "judge": ("under the judge{s} {values}", "under every judge"),
        "size": ("at the size{s} {values}", "at every size"),
    }
    phrases = []
    for aspect, (some, every) in phrasings.items():
        values = [value for own, value in keys if own == aspect]
        n_possible = sum(own == aspect for own, _ in every_key)
        if n_possible > 1 and len(values) == n_possible:
            phrases.append(every)
        elif values:
            plural = "s" if len(values) > 1 else ""
            phrases.append(some.format(s=plural, values=words(values), either=" or ".join(values)))
    *first, last = phrases
    return f"{', '.join(first)}, and {last}" if first else last


def _folded_table(parts: dict[tuple[str, str], League], title: str, cells: list[str]) -> str:
    lines = [f"| part of the league | families | {title} |", "|---|---|---|"]
    for ((aspect, value), part), cell in zip(parts.items(), cells, strict=True):
        lines.append(f"| {aspect}: {value} | {part.families.nunique()} | {cell} |")
    table = "\n".join(lines)
    return f":::{{dropdown}} The numbers for each part, with 95% intervals\n\n{table}\n:::"
