"""Any text compiles, and can still be told from other text."""

import shutil
import subprocess

import pytest

from subsetlab.outputs.latex import escape_latex

#: ASCII with its control characters, Latin, Greek, Cyrillic, punctuation, signs, Chinese and emoji.
CHARACTERS = [chr(code) for code in (*range(0x460), *range(0x2000, 0x2270), 0x5E74, 0xFEFF, 0x1F600)]


def test_every_character_compiles_in_text_and_in_a_caption(tmp_path, unavailable):
    if not shutil.which("pdflatex"):
        unavailable("pdflatex is not installed")
    text = escape_latex(" ".join(CHARACTERS))
    caption = escape_latex('ą≥年 "#%\0')
    body = rf"\listoftables {text} \begin{{table}}\caption{{{caption}}}\end{{table}}"
    document = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "all.tex").write_text(document, "utf-8")
    for _ in range(2):  # the second pass reads the caption back
        line = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "-halt-on-error", "all"]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("age≥65", r"age$\geq$65"),
        ("IL-1β", r"IL-1$\beta$"),
        ("a--b", "a-{}-b"),
        ("e\u0301", "é"),
        ("年", "[U+5E74]"),
    ],
)
def test_a_name_can_be_recognised(name, shown):
    assert shown in escape_latex(name)
