"""The tokens of an ARFF file, and the attributes that its header declares."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from subsetlab.datasets.table import clean_name

# A quoted value, a comment, a brace, a bare word, an empty value between commas, or a quote left open.
_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[{}]|[^\s,'"%{}]+|(?:^|(?<=,))(?=\s*,)|['"]"""
)
# A bare ? is a gap. The value ? keeps its quotes, so that the two stay apart, also in a copy of the cells.
_QUESTION_MARK = "'?'"
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_DATE_CODES = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"},
    **{"HH": "%H", "H": "%H", "hh": "%I", "mm": "%M", "ss": "%S", "SSS": "%f", "a": "%p", "Z": "%z"},
}

Line = tuple[int, str]


@dataclass
class Attribute:
    name: str
    kind: str  # numeric, nominal, string or date
    levels: list[str] = field(default_factory=list)
    date_format: str = "ISO8601"
    #: The levels if only commas part them. Weka also parts them at spaces, but some writers do not quote those.
    phrases: list[str] = field(default_factory=list)

    def needs_phrases(self, cells: Iterable[str]) -> bool:
        return any(cell in self.phrases and cell not in self.levels for cell in cells)

    @property
    def is_flag(self) -> bool:
        return sorted(self.levels) in (["0", "1"], ["-1", "1"])

    @property
    def omitted(self) -> str:
        """What a sparse row means by leaving the attribute out."""
        if self.kind == "numeric":
            return "0"
        return self.levels[0] if self.levels else "?"


def tokenize(number: int, line: str) -> list[str]:
    """Commas and spaces both part values. Quotes stay on, so that a quoted brace is no brace."""
    tokens = _TOKEN.findall(line)
    if "'" in tokens or '"' in tokens:
        raise ValueError(f"Row {number} opens a quote that is never closed.")
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def unquoted(token: str) -> str:
    if not token.startswith(("'", '"')):
        return token
    if token[1:-1] == "?":
        return _QUESTION_MARK
    if "\\" not in token:
        return token[1:-1]
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def read_header(lines: Iterator[Line], path: Path) -> tuple[str, list[Attribute]]:
    relation, attributes = "", []
    for number, line in lines:
        keyword = re.split(r"[\s%'\"]", line, maxsplit=1)[0].lower()
        if keyword == "@relation":
            relation = line[len(keyword) :].strip().strip("'\"")
        elif keyword == "@attribute":
            attributes.append(_attribute(number, line))
        elif keyword == "@data" and attributes:
            return relation, attributes
        else:
            raise ValueError(f"Cannot read {path.name!r}: row {number} should start with @attribute.")
    raise ValueError(f"Cannot read {path.name!r}: it has no @data line.")


def _attribute(number: int, line: str) -> Attribute:
    tokens = tokenize(number, line)[1:]
    if len(tokens) < 2:
        raise ValueError(f"Row {number} should give an attribute's name and type.")
    name, kind = clean_name(unquoted(tokens[0])), tokens[1].lower()
    if kind == "{" and tokens[-1] == "}":
        values = (_QUESTION_MARK if token == "?" else unquoted(token) for token in tokens[2:-1] if token)
        levels = dict.fromkeys(values)
        between_commas = line.partition("{")[2].partition("}")[0].split(",")
        phrases = dict.fromkeys(unquoted(phrase.strip()) for phrase in between_commas)
        return Attribute(name, "nominal", list(levels), phrases=list(phrases))
    if re.match(r"(numeric|real|integer)\b", kind):  # Weka reads all three as floats, and ignores a range
        return Attribute(name, "numeric")
    if kind == "date" and len(tokens) > 2:
        return Attribute(name, "date", date_format=_date_format(unquoted(tokens[2])))
    if kind in ("string", "date"):
        return Attribute(name, kind)
    raise ValueError(
        f"Row {number}: the type of {name!r} must be numeric, string, date or {{a list of values}}; got {kind!r}."
    )


def _date_format(java_pattern: str) -> str:
    """Java's pattern as Python's. Runs of one letter are codes, and quoted text is literal."""
    parts = re.finditer(r"'[^']*'|(.)\1*", java_pattern)
    return "".join(_JAVA_DATE_CODES.get(part[0], part[0].strip("'")) for part in parts)
