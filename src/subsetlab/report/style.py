"""One theme, and one name, colour and marker for each method through the whole book."""

import zlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import matplotlib as mpl
import seaborn as sns

from subsetlab.datasets import CATALOGUE, DATASETS
from subsetlab.report.records import PALETTE, Look, stored_looks

BLUE, ORANGE, GREEN, RED, PINK, SKY, INDIGO, WINE, OLIVE, GREY, BLACK = PALETTE.values()
KINDS = ("informative", "linear redundant", "non-linear redundant", "sweep", "structured noise", "noise")

_TITLES = {name: Look(name=CATALOGUE.get(name, {}).get("title", name.replace("_", " "))) for name in DATASETS}
_SET_BY_HAND: dict[str, Look] = {}
_COLORS = (BLUE, ORANGE, GREEN, RED, PINK, SKY, INDIGO, WINE, OLIVE)
_MARKERS = "o^sDv<>PXh*pd"
_VARIANT_MARKERS = _MARKERS[:9]
Style = tuple[str, str, str]


def set_style(key: str, name: str | None = None, color: str | None = None, marker: str | None = None) -> None:
    """Give a method, dataset or column its own name, colour or marker in all later figures and tables.

    To do so in the whole book, write a ``Record`` instead.

    Parameters
    ----------
    key : str
        As it stands in the results, such as ``"mine:Spread"``.
    name, color, marker : str, default=None
        As in a ``Record``. What is left out stays as it is.
    """
    look = _look(key) or Look(name=label(key))
    given = {"name": name, "color": color, "marker": marker}
    _SET_BY_HAND[key] = replace(look, **{field: value for field, value in given.items() if value is not None})


def _look(key: str) -> Look | None:
    return _SET_BY_HAND.get(key) or stored_looks().get(key) or _TITLES.get(key)


def _has_own_style(key: str) -> bool:
    look = _look(key)
    return look is not None and (look.color is not None or look.marker is not None)


def style(key: str) -> Style:
    """Name, colour and marker. A variant, written "method: variant", keeps its method's colour."""
    key = str(key)
    method, _, variant = key.partition(": ")
    checksum = zlib.crc32(key.encode())  # unlike hash(), the same in every process
    name, color, marker = key, _COLORS[checksum % len(_COLORS)], "h"
    if variant:
        method_name, color, _ = style(method)
        marker = _VARIANT_MARKERS[checksum % len(_VARIANT_MARKERS)]
        if _look(method):  # and not just text with a colon in it
            name = f"{method_name} ({variant})"
    look = _look(key) or Look(name=name)
    if look.color is not None:
        color = PALETTE.get(look.color, look.color)
    return look.name, color, marker if look.marker is None else look.marker


def styles(keys: Iterable[str]) -> dict[str, Style]:
    """The styles for one figure. A key without a style of its own gets the colour and marker least in use."""
    keys = list(dict.fromkeys(map(str, keys)))
    chosen = {key: style(key) for key in keys if _has_own_style(key)}
    for key in sorted(set(keys) - set(chosen)):
        name, color, marker = style(key)
        used_pairs = [(used_color, used_marker) for _, used_color, used_marker in chosen.values()]
        used_colors = [used_color for used_color, _ in used_pairs]
        used_markers = [used_marker for _, used_marker in used_pairs]
        method, _, _ = key.partition(": ")
        if not _has_own_style(method):
            color = min([color, *_COLORS], key=used_colors.count)
        free_markers = [other for other in [marker, *_MARKERS] if (color, other) not in used_pairs]
        chosen[key] = (name, color, min(free_markers or [marker], key=used_markers.count))
    return chosen


def label(key: str) -> str:
    """The name that a reader sees for a method, dataset or measure."""
    return style(key)[0]


def use_theme() -> None:
    sns.set_theme(style="whitegrid", context="notebook", font_scale=0.9)
    settings: dict[Any, Any] = {
        "text.parse_math": False,  # a dollar sign in a column's name stays a dollar sign
        "grid.color": "#E8E8E8",
        "lines.markersize": 5,
        "figure.dpi": 90,
    }
    mpl.rcParams.update(settings)
