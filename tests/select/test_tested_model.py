"""Follow the manual from a real survival table to a validated formula and its paragraph."""

import io
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from subsetlab.study.project import Project


def in_one_line(text):
    return " ".join(text.split())


def test_the_page_shows_what_really_happens(public, run):
    public("prostate_trial")
    manual = (Project.packaged().book / "manual" / "tested-model.md").read_text("utf-8")
    example = manual.split("## A worked example")[1].split("\n## ")[0]
    blocks = re.findall(r"^```\w+\n(.*?)^```", example, re.DOTALL | re.MULTILINE)
    preparation, select, findings, formula, apply, validate, verdict, paragraph, in_python = blocks
    names = {}
    exec(preparation, names)

    selected = run(*shlex.split(select)[1:])
    assert all(in_one_line(finding) in selected.notices for finding in findings.split("\n\n"))
    shown = pd.read_csv(io.StringIO(formula))
    stored = pd.read_csv("early-selection/formula.csv").head(len(shown))
    pd.testing.assert_frame_equal(shown, stored, check_dtype=False, rtol=0.01)

    assert run(*shlex.split(apply)[1:]).code == 0
    assert in_one_line(" ".join(run(*shlex.split(validate)[1:]).names)) == in_one_line(verdict)
    written = Path("late-validation/methods.txt").read_text("utf-8").splitlines()[0]
    assert written == in_one_line(paragraph)

    exec(in_python, names)
    assert names["selector"].columns_ == selected.names
    assert names["risks"] == pytest.approx(pd.read_csv("late-risks.csv")["prediction"].to_numpy())
    assert names["validation"].score().prose("", ".3f") in in_one_line(verdict)
    assert (
        names["check"].lead("known").low > 0 > names["validation"].lead("known").mean
    )  # as the prose reads them
