"""A paper's claims and the book's findings, each worked out once and shown wherever it is needed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd
from IPython.display import HTML, display

from subsetlab.basics.estimates import UNDECIDED, Estimate
from subsetlab.report.display import Link, show_table

HOLDS, PARTLY, FAILS = "holds", "holds in part", "does not hold"


@dataclass(frozen=True)
class Claim:
    """One claim of a paper, judged.

    Attributes
    ----------
    statement : str
        The claim, in plain words.
    verdict : {"holds", "holds in part", "undecided", "does not hold"}
    measure : str
        What ``effect`` measures, and in which unit.
    effect : Estimate or number
    chapter : str, default=""
        The page with the evidence, with a heading's anchor if you like: ``"bias-fronts#verdict"``.
    pattern : str, default="+.1f"
        The format of ``effect``.
    """

    statement: str
    verdict: str
    measure: str
    effect: Estimate | float
    chapter: str = ""
    pattern: str = "+.1f"


@dataclass(frozen=True)
class Finding:
    """A result that stands both in its chapter and on the front page.

    Attributes
    ----------
    headline : str
        One short sentence.
    text : str
        One or two plain sentences, with one or two numbers. They must be clear to someone who has read nothing else.
    chapter : str
        The page that shows it with ``show_finding``, such as ``"bias-fronts"``.
    anchor : str
        A short name for its place on that page, such as ``"pca-gap"``.
    details : str, default=""
        The intervals and the limits. Only ``show_finding`` prints them, in a paragraph of their own.
    """

    headline: str
    text: str
    chapter: str
    anchor: str
    details: str = ""


def claim_verdict(words: str | Iterable[str], holds_if: str | Iterable[str] = "ahead") -> str:
    """A claim's verdict from the ``read_interval`` words of all the comparisons that it needs.

    It holds if each is one of ``holds_if``, does not hold if one is clearly otherwise, and else is undecided.

    Examples
    --------
    >>> from subsetlab.chapter import claim_verdict
    >>> claim_verdict(["ahead", "undecided"]), claim_verdict(["undecided", "behind"])
    ('undecided', 'does not hold')
    >>> claim_verdict("level", holds_if=["ahead", "level"])
    'holds'
    """
    found = {words} if isinstance(words, str) else set(words)
    wanted = {holds_if} if isinstance(holds_if, str) else set(holds_if)
    if not found:
        raise ValueError("A verdict needs at least one comparison.")
    if found <= wanted:
        return HOLDS
    return FAILS if found - wanted - {UNDECIDED} else UNDECIDED


def show_claims(
    claims: Iterable[Claim] | Mapping[Any, Claim], caption: str, source: Any = None, linked: bool = False
) -> None:
    """Display a list or dict of claims as a table. With ``linked``, each leads to its ``chapter``."""
    table = []
    for claim in claims.values() if isinstance(claims, Mapping) else claims:
        page, mark, anchor = claim.chapter.partition("#")
        link = Link(claim.statement, f"{page}.html{mark}{anchor}")
        row = {"claim": link if linked and page else claim.statement, "verdict": claim.verdict}
        table.append(row | {"measure": claim.measure, "effect": _Effect.of(claim)})
    show_table(pd.DataFrame(table), caption, source, stacked=True)


@dataclass(frozen=True, repr=False)
class _Effect(Estimate):
    """An estimate that keeps its own format, as each claim's effect has its own unit."""

    pattern: str = ".3f"

    @classmethod
    def of(cls, claim: Claim) -> "_Effect":
        if isinstance(claim.effect, Estimate):
            return cls(claim.effect.mean, claim.effect.low, claim.effect.high, claim.pattern)
        return cls(float(claim.effect), float("nan"), float("nan"), claim.pattern)

    def __format__(self, pattern: str) -> str:
        return super().__format__(self.pattern)


def _sentences(finding: Finding) -> str:
    return f'<strong>{escape(finding.headline)}</strong> <span class="text">{escape(finding.text)}</span>'


def show_finding(finding: Finding) -> None:
    """Display a finding in its chapter, at the anchor that the front page links to."""
    anchor = escape(f"finding-{finding.anchor}")
    details = f'<span class="details"> {escape(finding.details)}</span>' if finding.details else ""
    display(HTML(f'<p class="result finding" id="{anchor}">{_sentences(finding)}{details}</p>'))


def list_findings(findings: Iterable[Finding], folder: str = "chapters") -> None:
    """Display findings on another page, each with a link to its place in its chapter."""
    items = []
    for finding in findings:
        address = escape(f"{folder}/{finding.chapter}.html#finding-{finding.anchor}")
        items.append(
            f'<li>{_sentences(finding)} <a class="evidence" href="{address}">See the evidence.</a></li>'
        )
    display(HTML(f'<ul class="result findings">{"".join(items)}</ul>'))


def show_disagreement(sentence: str) -> None:
    """Tell the reader that the results on this page contradict one of its sentences."""
    title = '<p class="admonition-title">Your results disagree with the text</p>'
    body = f"<p>The text says: “{escape(sentence)}” In the results shown here, that is not so.</p>"
    display(HTML(f'<div class="result admonition warning">{title}{body}</div>'))
