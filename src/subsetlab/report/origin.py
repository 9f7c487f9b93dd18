"""The line under a figure that opens to its runs: which they are, whose, and how to make them again.

It is plain HTML, which folds in Jupyter too. book.js adds the buttons.
"""

import base64
import gzip
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from html import escape

# Of a study's published runs, this many are named in the page's text. The whole list is compressed.
_MOST_NAMED = 6


@dataclass(frozen=True)
class Origin:
    """Some runs of one study. Each is named as ``study/run``."""

    #: Together, they make these runs again.
    commands: list[str]
    #: How long each run took.
    seconds: dict[str, float]
    #: The runs that are the reader's own, and not those that subsetlab ships.
    own: list[str]
    #: Those of them that lie in ``book/runs``, and so have a page in the book.
    with_notebook: list[str]
    #: Which of the reader's own are stale, why, and how to make them again. Empty if none is.
    stale: str = ""


def stale_html(origins: list[Origin]) -> str:
    """The warnings, which are never folded away."""
    notices = dict.fromkeys(origin.stale for origin in origins if origin.stale)
    return "".join(f'<p class="stale"><strong>{escape(notice)}</strong></p>' for notice in notices)


def origin_html(origins: list[Origin]) -> str:
    """One line that opens. A run or a command that several origins share counts once."""
    seconds = {run: time for origin in origins for run, time in origin.seconds.items()}
    own = {run for origin in origins for run in origin.own}
    linked = {run for origin in origins for run in origin.with_notebook}
    commands = dict.fromkeys(command for origin in origins for command in origin.commands)
    studies = defaultdict(list)
    for run in seconds:
        studies[run.partition("/")[0]].append(run)

    subject, them = ("It", "it") if len(seconds) == 1 else ("They", "them")
    these = "This command makes" if len(commands) == 1 else "These commands make"
    codes = "".join(f'<li><code class="command">{escape(command)}</code></li>' for command in commands)
    parts = [
        f"<summary>From {_runs(len(seconds))}{_whose(len(own), len(seconds))}</summary>",
        f"<p>{subject} took {duration(sum(seconds.values()))} on one core. {these} {them} again:</p>",
        f'<ul class="commands">{codes}</ul>',
    ]
    for study, runs in studies.items():
        parts.append(_own_html(study, [run for run in runs if run in own], linked))
        parts.append(_published_html(study, [run for run in runs if run not in own]))
    return f'<details class="origin">{"".join(parts)}</details>'


def duration(seconds: float) -> str:
    """A time in the unit that suits it.

    Examples
    --------
    >>> from subsetlab.report.origin import duration
    >>> duration(0.4), duration(42), duration(610), duration(9000)
    ('1 second', '42 seconds', '10 minutes', '2.5 hours')
    """
    if seconds < 1.5:
        return "1 second"
    if seconds < 90:
        return f"{seconds:.0f} seconds"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} minutes"
    return f"{seconds / 3600:.1f} hours"


def _runs(count: int, kind: str = "run") -> str:
    return f"{count:,} {kind}{'' if count == 1 else 's'}"


def _whose(n_own: int, n_runs: int) -> str:
    if not n_own:
        return ""
    if n_own < n_runs:
        return f", <strong>{n_own:,} of them yours</strong>"
    return f", <strong>{'which is' if n_runs == 1 else 'all'} yours</strong>"


def _own_html(study: str, runs: list[str], linked: Collection[str]) -> str:
    if not runs:
        return ""
    # Only the page knows where the book's root is, so book.js gives these links their addresses.
    names = ", ".join(f'<a class="run">{escape(run)}</a>' if run in linked else escape(run) for run in runs)
    return (
        f'<p class="runs own">{_runs(len(runs))} of yours in the study <em>{escape(study)}</em>: {names}.</p>'
    )


def _published_html(study: str, runs: list[str]) -> str:
    if not runs:
        return ""
    names = [run.partition("/")[2] for run in runs]
    listed = escape(", ".join(names[:_MOST_NAMED]))
    if others := names[_MOST_NAMED:]:
        packed = base64.b64encode(gzip.compress(", ".join(others).encode(), mtime=0)).decode()
        listed += f', <span class="others" data-names="{packed}">and {len(others):,} more</span>'
    return f'<p class="runs">{_runs(len(runs), "published run")} of the study <em>{escape(study)}</em>: {listed}.</p>'
