"""The part of a caption that says which runs a figure rests on, whose they are, and how to make them again."""

from dataclasses import dataclass
from html import escape

# More names than this are folded away.
_MOST_NAMED = 4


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


def origin_html(origins: list[Origin]) -> str:
    seconds = {run: time for origin in origins for run, time in origin.seconds.items()}
    own = list(dict.fromkeys(run for origin in origins for run in origin.own))
    commands = dict.fromkeys(command for origin in origins for command in origin.commands)
    codes = " and ".join(f'<code class="command">{escape(command)}</code>' for command in commands)
    runs, them = ("run", "it") if len(seconds) == 1 else ("runs", "them")
    whose = "" if own else "published "
    sentences = [
        f"From {len(seconds):,} {whose}{runs}, which took {duration(sum(seconds.values()))} on one core.",
        f"Remake {them} with {codes}.",
    ]
    linked = {run for origin in origins for run in origin.with_notebook}
    notices = dict.fromkeys(origin.stale for origin in origins if origin.stale)
    stale = "".join(f'<p class="stale"><strong>{escape(notice)}</strong></p>' for notice in notices)
    return f'{stale}<p class="origin">{" ".join(sentences)}</p>{_own_html(own, linked, len(seconds))}'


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


def _own_html(own: list[str], linked: set[str], n_runs: int) -> str:
    if not own:
        return ""
    if len(own) == n_runs:
        count = "It is yours" if n_runs == 1 else "All are yours"
    else:
        count = f"{len(own):,} {'is' if len(own) == 1 else 'are'} yours, and the rest published"
    # Only the page knows where the book's root is, so book.js gives these links their addresses.
    names = ", ".join(f'<a class="run">{escape(run)}</a>' if run in linked else escape(run) for run in own)
    if len(own) <= _MOST_NAMED:
        return f'<p class="own"><strong>{count}:</strong> {names}.</p>'
    return f'<details class="own"><summary><strong>{count}.</strong></summary>{names}.</details>'
