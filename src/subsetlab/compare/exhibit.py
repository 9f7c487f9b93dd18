"""One result of a comparison, with the files that it becomes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd
from matplotlib.figure import Figure

from subsetlab.compare.latex import latex_table
from subsetlab.outputs.escaping import to_csv
from subsetlab.outputs.figures import vector_pdf
from subsetlab.report.display import figure_html, plain_table, table_html


@dataclass(frozen=True)
class Exhibit:
    #: What its files are called, and its labels in LaTeX.
    stem: str
    title: str
    table: pd.DataFrame
    #: With a caption the table is shown; without one it is only written to its files.
    table_caption: str = ""
    figure: Figure | None = None
    #: Likewise for the figure.
    figure_caption: str = ""
    pattern: str | Mapping[str, str] = ".1f"
    #: The columns among which each row's highest value is bold in LaTeX.
    contenders: list[str] = field(default_factory=list)
    #: The keys of the rows that are bold.
    marked: list[str] = field(default_factory=list)
    #: By suffix, the files that have another stem.
    other_stems: dict[str, str] = field(default_factory=dict)

    def file_name(self, suffix: str) -> str:
        return f"{self.other_stems.get(suffix, self.stem)}.{suffix}"

    def files(self) -> dict[str, str | bytes]:
        caption = self.table_caption or self.figure_caption
        if self.contenders:
            caption += " The best selector of each row is bold."
        if self.marked:
            caption += " New methods are bold."
        files: dict[str, str | bytes] = {}
        if self.figure:
            files[self.file_name("pdf")] = vector_pdf(self.figure)
        files[self.file_name("tex")] = latex_table(
            self.table, caption, self.stem, self.pattern, self.contenders, self.marked
        )
        files[self.file_name("csv")] = to_csv(plain_table(self.table), float_format="%.7g")
        return files

    def html(self) -> str:
        parts = []
        if self.figure and self.figure_caption:
            parts.append(figure_html(self.figure, self.figure_caption))
        if self.table_caption:
            parts.append(table_html(self.table, self.table_caption, pattern=self.pattern, marked=self.marked))
        return "\n".join(parts)
