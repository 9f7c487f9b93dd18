"""Tables as LaTeX, which needs no packages but booktabs and graphicx."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from subsetlab.basics.estimates import Estimate
from subsetlab.basics.printing import number
from subsetlab.outputs.latex import escape_latex
from subsetlab.report.style import label

#: A longer table is split, as a float cannot run over a page.
_MOST_ROWS = 40
#: Above so many columns, their headings are turned upright.
_MOST_FLAT_HEADINGS = 11


def latex_table(
    table: pd.DataFrame,
    caption: str,
    key: str,
    pattern: str | Mapping[str, str],
    contenders: Sequence[str] = (),
    marked: Sequence[str] = (),
) -> str:
    """A float with the label ``tab:key``, shrunk if it is wider than the page. The index names the rows."""
    headings = [escape_latex(label(name)) for name in table]
    if len(headings) > _MOST_FLAT_HEADINGS:
        headings = [rf"\rotatebox{{90}}{{{heading}}}" for heading in headings]
    head = _line([*(escape_latex(label(name)) for name in table.index.names), *headings])
    rows = table.astype(object).iterrows()
    body = [_line(_row(row, pattern, contenders, name in marked)) for name, row in rows]
    alignment = "l" * table.index.nlevels + "r" * len(headings)
    n_parts = math.ceil(len(body) / _MOST_ROWS)
    captions = [rf"\caption{{{escape_latex(caption)}}}\label{{tab:{key}}}"]
    captions += [rf"\caption{{Table~\ref{{tab:{key}}}, continued.}}"] * (n_parts - 1)
    lines = []
    for own_caption, places in zip(captions, np.array_split(np.arange(len(body)), n_parts), strict=True):
        lines += [
            r"\begin{table*}[tp]",
            r"\centering\small\setlength{\tabcolsep}{3.5pt}",
            own_caption,
            r"\smallskip",
        ]
        lines += [r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"]
        lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", head, r"\midrule"]
        lines += [body[place] for place in places]
        lines += [r"\bottomrule", r"\end{tabular}}", r"\end{table*}", ""]
    return "\n".join(lines)


def _line(cells: list[str]) -> str:
    """The empty braces keep a name that begins with [ or * from being read as an option of the line before."""
    guard = "{}" if cells[0].startswith(("[", "*", "(")) else ""
    return rf"{guard}{' & '.join(cells)} \\"


def _row(
    row: pd.Series, pattern: str | Mapping[str, str], contenders: Sequence[str], is_marked: bool
) -> list[str]:
    names = row.name if isinstance(row.name, tuple) else [row.name]
    cells = [escape_latex(label(name) if isinstance(name, str) else str(name)) for name in names]
    highest = row[list(contenders)].astype(float).max()
    for column, value in row.items():
        own_pattern = pattern if isinstance(pattern, str) else pattern.get(str(column), ".1f")
        cell = _cell(value, own_pattern)
        # Values that print alike are equally good to the reader.
        is_best = column in contenders and pd.notna(value) and cell == _cell(highest, own_pattern)
        cells.append(rf"{{\boldmath{cell}}}" if is_best else cell)
    return [rf"\textbf{{\boldmath {cell}}}" for cell in cells] if is_marked else cells


def _cell(value: Any, pattern: str) -> str:
    """The page's own digits, as a formula."""
    if isinstance(value, Estimate):
        shown: str = value.text(pattern)
    elif isinstance(value, float) and np.isnan(value):
        return "--"
    elif isinstance(value, float):
        shown = number(value, pattern)
    else:
        return escape_latex(str(value))
    formula = shown.replace("−", "-").replace(" [", r"\ [")
    mantissa, has_exponent, exponent = formula.partition("e")
    return rf"${mantissa} \cdot 10^{{{int(exponent)}}}$" if has_exponent else f"${formula}$"
