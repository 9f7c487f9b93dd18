"""The paragraphs that state a method in someone's paper, with their citations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from subsetlab import __version__
from subsetlab.outputs.latex import escape_latex

#: How subsetlab itself is cited, as the fields of a BibTeX entry.
SUBSETLAB = {
    "author": "{The subsetlab authors}",
    "title": "subsetlab: which way of selecting features to trust",
    "note": f"Version {__version__}",
    "year": "2027",
}


@dataclass(frozen=True)
class Cite:
    """Words that LaTeX follows with a citation of these keys."""

    text: str
    keys: Sequence[str] = ()

    def __str__(self) -> str:
        return self.text


Paragraph = list[str | Cite]


def cited(paragraphs: Iterable[Paragraph]) -> list[str]:
    return [key for parts in paragraphs for part in parts if isinstance(part, Cite) for key in part.keys]


def as_latex(part: str | Cite) -> str:
    citation = rf"~\cite{{{','.join(part.keys)}}}" if isinstance(part, Cite) and part.keys else ""
    return escape_latex(str(part)) + citation
