"""Read what a book knows of each method, from the files ``records.toml`` under ``book/extensions``."""

import re
import tomllib
from dataclasses import MISSING, dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

from matplotlib.colors import is_color_like
from matplotlib.markers import MarkerStyle

from subsetlab.basics.roots import packaged_root, root_around
from subsetlab.names import check_name

#: How much there is to explain of a method, simplest first.
COMPLEXITIES = ("baseline", "one score", "one pass", "one model", "many models")
#: Okabe and Ito's palette, and three of Paul Tol's.
PALETTE = {
    "blue": "#0072B2", "orange": "#E69F00", "green": "#009E73", "red": "#D55E00", "pink": "#CC79A7", "sky": "#56B4E9",
    "indigo": "#332288", "wine": "#882255", "olive": "#999933", "grey": "#7F7F7F", "black": "#000000",
}  # fmt: skip
_TYPES = {
    "order": (int, "a whole number"),
    "selects": (bool, "true or false"),
    "reproduced": (bool, "true or false"),
}


@dataclass(frozen=True, kw_only=True)
class Look:
    """How figures and tables show a key of the results. An entry under ``[labels]`` is no more than this."""

    name: str
    color: str | None = None
    marker: str | None = None

    def __post_init__(self) -> None:
        if self.color is not None and not is_color_like(PALETTE.get(self.color, self.color)):
            raise ValueError(
                f"{self.color!r} is not a colour. Give one like '#0072B2', or: {', '.join(PALETTE)}."
            )
        if self.marker is not None:
            MarkerStyle(self.marker)  # raises for an unknown marker


@dataclass(frozen=True, kw_only=True)
class Record(Look):
    """A method, as a table of a file ``records.toml``. Its heading is the method's name in a study file.

    Attributes
    ----------
    name : str
        What figures, tables and sentences call it.
    does, source : str
        What it does and where it comes from, as sentences in MyST, for its entry in the page of methods.
    complexity : {"baseline", "one score", "one pass", "one model", "many models"}
        Whether it scores each feature alone, makes one greedy pass, fits one model or one path of models, or has
        many models or stages. Of the selectors that are not behind the leader, the book advises the simplest.
    order : int, optional
        Among methods of equal complexity, a lower number counts as simpler. Those without one come last.
    color, marker : str, optional
        The colour is "blue", "orange", "green", "red", "pink", "sky", "indigo", "wine", "olive", "grey" or "black"
        from the book's palette, or any other of matplotlib's. The marker is matplotlib's.
    cuts : str, optional
        How it narrows a wide table by itself, as the end of the sentence "On a wide table, it ...".
    shortcuts : str, optional
        How else it ran with less than its library's defaults, to save time, as sentences.
    known_as : str, optional
        Other usual names of the method or its kind, with commas between them. A search finds its entry by each.
    chapter : str, optional
        A chapter outside the leaderboard that tests it, such as "leakage". Its entry links there.
    selects : bool, default=True
        False for a projection, which mixes all features and so is never advised.
    reproduced : bool, default=False
        Whether the book reproduces its paper. Its entry then says that ``chapter`` tests the paper's claims.
    """

    does: str
    source: str
    complexity: str
    order: int | None = None
    cuts: str = ""
    shortcuts: str = ""
    known_as: str = ""
    chapter: str = ""
    selects: bool = True
    reproduced: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_name(self.complexity, COMPLEXITIES, "complexity")

    @property
    def citations(self) -> list[str]:
        """The keys of the references that ``source`` cites."""
        roles = re.findall(r"\{cite(?::\w+)?\}`([^`]+)`", self.source)
        return [key.strip() for role in roles for key in role.split(",")]


def method_records() -> dict[str, Record]:
    """The record of each method, by its name in a study file. Those of your own book replace the packaged ones.

    Examples
    --------
    >>> from subsetlab.chapter import method_records
    >>> method_records()["random"].name
    'random subsets'
    """
    return {key: look for key, look in stored_looks().items() if isinstance(look, Record)}


def stored_looks() -> dict[str, Look]:
    """The records and the labels."""
    return _looks_around(Path.cwd())


@cache
def _looks_around(folder: Path) -> dict[str, Look]:
    own_root = root_around(folder)
    return _read_book(packaged_root()) | (_read_book(own_root) if own_root else {})


def _read_book(root: Path) -> dict[str, Look]:
    looks: dict[str, Look] = {}
    files: dict[str, Path] = {}
    for path in sorted((root / "book" / "extensions").rglob("records.toml")):
        for key, look in _read_file(path):
            if key in looks:
                raise ValueError(f"{key!r} is given twice, in {files[key]} and in {path}. Keep one.")
            looks[key], files[key] = look, path
    return looks


def _read_file(path: Path) -> list[tuple[str, Look]]:
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{path} is not valid TOML: {error}.") from None
    labels = tables.pop("labels") if isinstance(tables.get("labels"), dict) else {}
    looks = []
    for kind, entries in ((Record, tables), (Look, labels)):
        for key, entry in entries.items():
            try:
                looks.append((key, _checked(kind, entry)))
            except ValueError as error:
                raise ValueError(f"{path}, in {key!r}: {error}") from None
    return looks


def _checked(kind: type[Look], entry: Any) -> Look:
    if not isinstance(entry, dict):
        raise ValueError(
            'This must be a table of fields. A record starts with a line like ["mine.methods:Spread"].'
        )
    for name, value in entry.items():
        check_name(name, [field.name for field in fields(kind)], "field")
        expected, wording = _TYPES.get(name, (str, "text in quotes"))
        if type(value) is not expected:
            raise ValueError(f"The field {name!r} must be {wording}, and not {value!r}.")
    for field in fields(kind):
        if field.default is MISSING and not entry.get(field.name, "").strip():
            raise ValueError(f"The field {field.name!r} is missing.")
    return kind(**entry)
