"""Figures and tables as self-contained HTML, with a caption, their source, and their data to download."""

import base64
import io
import re
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import HTML, display
from matplotlib.figure import Figure

from subsetlab.basics.estimates import Estimate
from subsetlab.basics.printing import number, number_with_side
from subsetlab.outputs.escaping import to_csv
from subsetlab.report.leads import Lead
from subsetlab.report.origin import Origin, origin_html, stale_html
from subsetlab.report.style import label

#: A figure is shown at most this many CSS pixels to the inch, which matches its text to the page's.
PIXELS_PER_INCH = 110


@dataclass(frozen=True)
class Link:
    """A table cell that leads to another page."""

    text: str
    address: str

    def __str__(self) -> str:
        return self.text


def show_figure(
    figure: Figure, caption: str, alt: str | None = None, data: pd.DataFrame | None = None, source: Any = None
) -> None:
    """Display a figure.

    Parameters
    ----------
    figure : matplotlib Figure
    caption : str
        What is plotted, and what to see in it.
    alt : str, default=None
        A description for readers who cannot see it. The caption if None.
    data : DataFrame, default=None
        The plotted numbers, offered for download.
    source : Results or list of Results, default=None
        The runs that the numbers come from, as ``Results.only`` narrows them. A line under the figure counts them
        and says how many are the reader's own. It opens to their names, their time and the commands that remake them.
    """
    display(HTML(figure_html(figure, caption, alt, data, source)))


def figure_html(
    figure: Figure, caption: str, alt: str | None = None, data: pd.DataFrame | None = None, source: Any = None
) -> str:
    """What ``show_figure`` displays."""
    picture = io.BytesIO()
    # A tight box takes in any label or legend that reaches past the figure's edge.
    figure.savefig(
        picture,
        format="png",
        dpi=110 if source is None and data is None else 170,
        facecolor="white",
        bbox_inches="tight",
    )
    address = _embedded("image/png", picture.getvalue())
    width = round(PIXELS_PER_INCH * figure.get_figwidth())
    image = f'<img src="{address}" alt="{escape(alt or caption)}" width="{width}">'
    return f'<figure class="result">{image}{_caption(caption, data, source)}</figure>'


def show_table(
    table: pd.DataFrame | Lead,
    caption: str,
    source: Any = None,
    pattern: str | Mapping[str, str] | None = None,
    labelled: Iterable[str] = (),
    best: str | Mapping[str, str] | None = None,
    marked: Collection[str] = (),
    stacked: bool = False,
) -> None:
    """Display a table. An index that has a name or holds text is shown, and keys get their display names.

    Parameters
    ----------
    table : DataFrame or Lead
        A cell is text, a number, an ``Estimate`` or a ``Link``.
    caption : str
    source : Results or list of Results, default=None
        As in ``show_figure``. With a source, the table is offered for download.
    pattern : str or dict, default=None
        The format of numbers, for all columns or by column. The default is ".3f", and "+.1f" for a ``Lead``.
    labelled : iterable of str, default=()
        Methods that use labels. They are marked with †.
    best : {"max", "min"} or dict, default=None
        Print the highest or the lowest value in bold, in all columns or by column.
    marked : collection of str, default=()
        The keys of rows to print in bold. A caption that lacks the word "bold" gets a sentence on what it means,
        here and with ``best``.
    stacked : bool, default=False
        For a table of long texts: on a phone, show each row as a block, with its cells one below the other.
    """
    display(HTML(table_html(table, caption, source, pattern, labelled, best, marked, stacked)))


def table_html(
    table: pd.DataFrame | Lead,
    caption: str,
    source: Any = None,
    pattern: str | Mapping[str, str] | None = None,
    labelled: Iterable[str] = (),
    best: str | Mapping[str, str] | None = None,
    marked: Collection[str] = (),
    stacked: bool = False,
) -> str:
    """What ``show_table`` displays."""
    if isinstance(table, Lead):
        table, pattern = table.table(), pattern or "+.1f"
    if table.index.inferred_type == "string" and not table.index.name:
        table = table.rename_axis("name")
    index_names = [name for name in table.index.names if name]
    starts = [
        '<tr class="marked" style="font-weight: 700">' if key in marked else "<tr>" for key in table.index
    ]
    best_of = {name: _for_column(best, name) for name in table}
    if not re.search(r"\bbold", caption, re.IGNORECASE):
        bold_rows = [key for key in table.index if key in marked]
        caption = " ".join([caption, *_meanings_of_bold(best_of, bold_rows)])
    table = _with_row_names(table, index_names, set(labelled))
    columns = [
        _cells(values, _for_column(pattern, name) or ".3f", best_of.get(name))
        for name, values in table.items()
    ]
    # book.js keeps the columns that name a row in view while the others scroll.
    openings = dict.fromkeys(index_names, '<th class="naming">')
    head = "".join(f"{openings.get(name, '<th>')}{escape(label(name))}</th>" for name in table)
    body = "".join(f"{''.join(row)}</tr>" for row in zip(starts, *columns, strict=True))
    classes = "table stacked" if stacked else "table"
    grid = f'<table class="{classes}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    footer = _caption(caption, table if source else None, source)
    return f'<figure class="result mathjax_ignore"><div class="scroll">{grid}</div>{footer}</figure>'


def show_text(text: str, strong: bool = False) -> None:
    """Display a paragraph, whatever characters it holds."""
    content = f"<strong>{escape(text)}</strong>" if strong else escape(text)
    display(HTML(f'<p class="result">{content}</p>'))


def _for_column(option: str | Mapping[str, str] | None, name: Any) -> str | None:
    return option.get(name) if isinstance(option, Mapping) else option


def _meanings_of_bold(best_of: dict[Any, str | None], bold_rows: list[Any]) -> list[str]:
    sentences = []
    for best, extreme in {"max": "highest", "min": "lowest"}.items():
        names = [f"“{label(name)}”" for name in best_of if best_of[name] == best]
        if len(names) == len(best_of) > 1:
            sentences.append(f"The {extreme} value of each column is in bold.")
        elif names:
            sentences.append(f"The {extreme} value under {' and under '.join(names)} is in bold.")
    if bold_rows:
        names = list(dict.fromkeys(label(str(key)) for key in bold_rows))
        sentences.append(f"Bold type helps you find {' and '.join(names)}.")
    return sentences


def _with_row_names(table: pd.DataFrame, index_names: list[str], labelled: set[str]) -> pd.DataFrame:
    def row_name(key: Any) -> Any:
        if not isinstance(key, str):
            return key
        return f"{label(key)} †" if key in labelled else label(key)

    table = table.reset_index(drop=not index_names)
    for name in index_names:
        table[name] = table[name].map(row_name)
    return table


def _magnitude(value: Any) -> float:
    if isinstance(value, Estimate):
        return value.mean
    return value if isinstance(value, int | float) else np.nan


def _cells(values: pd.Series, pattern: str, best: str | None) -> list[str]:
    magnitudes = pd.Series([_magnitude(value) for value in values], dtype=float)
    winner = magnitudes.agg(best) if best else np.nan
    cells = []
    for value, magnitude in zip(values, magnitudes, strict=True):
        # Values that print alike are equally good to the reader.
        is_best = pd.notna(winner) and number(magnitude, pattern) == number(winner, pattern)
        opening = '<td class="best" style="font-weight: 700">' if is_best else "<td>"
        cells.append(f"{opening}{_content(value, pattern)}</td>")
    return cells


def _content(value: Any, pattern: str) -> str:
    if isinstance(value, Link):
        return f'<a href="{escape(value.address)}">{escape(value.text)}</a>'
    if isinstance(value, Estimate):
        mean, _, interval = format(value, pattern).partition(" ")
        mean = _with_true_sign(mean, value.mean, pattern)
        return f'{mean} <span class="interval">{interval}</span>' if interval else mean
    if isinstance(value, float):
        return "–" if np.isnan(value) else _with_true_sign(number(value, pattern), value, pattern)
    return escape(str(value))


def _with_true_sign(shown: str, value: float, pattern: str) -> str:
    """A small loss would round to "+0.0", which reads as a gain. It gets the decimals that show its sign."""
    return number_with_side(value, pattern) if value < 0 and shown.startswith("+") else shown


def _embedded(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def plain_table(table: pd.DataFrame) -> pd.DataFrame:
    """For a download: keys become words, a column of estimates three of numbers, and a named index columns."""
    table = table.reset_index(drop=not any(table.index.names))
    columns = {}
    for key, values in table.items():
        name = label(key)
        if not any(isinstance(value, Estimate) for value in values):
            columns[name] = values.map(_in_words)
            continue
        columns[name] = [value.mean if isinstance(value, Estimate) else value for value in values]
        for end in ("low", "high"):
            columns[f"{name} {end}"] = [getattr(value, end, np.nan) for value in values]
    return pd.DataFrame(columns)


def _in_words(value: Any) -> Any:
    return label(str(value)) if isinstance(value, str | Link) else value


def _caption(caption: str, data: pd.DataFrame | None, source: Any) -> str:
    """The caption, and a footer that book.css keeps at the bottom even where the caption stands above a table."""
    sources = source if isinstance(source, list) else [source]
    origins = [results.origin() for results in sources if results]
    footer = origin_html(origins) if origins else ""
    if data is not None:
        footer += _download(data, caption, origins)
    if footer:
        footer = f'<div class="provenance mathjax_ignore">{footer}</div>'
    return f"<figcaption><p>{escape(caption)}</p>{stale_html(origins)}{footer}</figcaption>"


def _download(data: pd.DataFrame, caption: str, origins: list[Origin]) -> str:
    # Many captions begin alike, so a checksum of the whole, with its commands, keeps their files apart.
    whole = " ".join([caption, *(command for origin in origins for command in origin.commands)])
    name = "-".join([*re.findall(r"[a-z0-9]+", caption.lower())[:6], f"{zlib.crc32(whole.encode()):08x}"])
    link = _embedded("text/csv", to_csv(plain_table(data), float_format="%.6g").encode())
    return f'<a download="{name}.csv" href="{link}">Download CSV</a>'
