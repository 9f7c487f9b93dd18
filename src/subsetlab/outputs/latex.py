"""Text as LaTeX, and references as BibTeX."""

import re
import unicodedata

_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi
    chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"""
_SYMBOLS = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK.split(), strict=True))
_SYMBOLS |= {"≥": "geq", "≤": "leq", "≠": "neq", "≈": "approx", "×": "times", "∞": "infty"}
_COMMANDS = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", '"': r"\texttt{\char34}"}
    | {"²": "$^2$", "−": "$-$", "–": "--"}
    | {symbol: f"$\\{name}$" for symbol, name in _SYMBOLS.items()}
    # The default encoding lacks these. XeLaTeX and LuaLaTeX, which define \Umathchar, need no other.
    | {
        letter: rf"{{\ifdefined\Umathchar\else\fontencoding{{T1}}\selectfont\fi {letter}}}"
        for letter in "ĄąĘęĮįŲųĐđÐðÞþŊŋ«»„"
    }
)
#: What pdfLaTeX prints as it is: ASCII, the Latin letters of Europe but for a few, and some punctuation.
_PRINTABLE = re.compile("(?![ĦħĸĿŀŉŦŧ])[ -~¡-žȘ-ț‘’“”—…€‰]")


def escape_latex(text: str) -> str:
    """One line in which no character is a command, and which compiles whatever characters it holds."""
    line = unicodedata.normalize("NFC", re.sub(r"\s", " ", text))
    # Empty braces keep two hyphens from becoming a dash, and two apostrophes a quotation mark.
    return "{}".join("".join(map(_character, part)) for part in re.split("(?<=-)(?=-)|(?<=')(?=')", line))


def _character(character: str) -> str:
    """One that pdfLaTeX cannot print becomes its code point there, and stays itself in XeLaTeX and LuaLaTeX."""
    if character in _COMMANDS or _PRINTABLE.match(character):
        return _COMMANDS.get(character, character)
    code = rf"[U+{ord(character):04X}]\allowbreak"
    return (
        rf"{{\ifdefined\Umathchar {character}\else{code}\fi}}" if character.isprintable() else f"{{{code}}}"
    )


def bibtex_entry(kind: str, key: str, fields: dict[str, str]) -> str:
    """The fields hold LaTeX. An empty one is left out."""
    lines = "".join(f"  {field} = {{{value}}},\n" for field, value in fields.items() if value)
    return f"@{kind}{{{key},\n{lines}}}"
