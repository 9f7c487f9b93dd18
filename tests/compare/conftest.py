import re
import shutil
import subprocess
import sys

import pytest

ENTRANTS = """
import time

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectKBest, SelectorMixin

from subsetlab.selectors import Ranker

Anova = SelectKBest


class Spread(Ranker):
    nested = True

    def __init__(self, n_features_to_select=None, *, sign=1):
        self.n_features_to_select = n_features_to_select
        self.sign = sign

    def _score(self, X, y, size):
        return self.sign * X.std(axis=0)


class Moody(Spread):
    def __init__(self, n_features_to_select=None, *, α="chi2"):
        self.n_features_to_select = n_features_to_select
        self.α = α

    def _score(self, X, y, size):
        return X.std(axis=0)


class First(Ranker):
    nested = True

    def _score(self, X, y, size):
        return -np.arange(X.shape[1])


class Narrow(Spread):
    def _score(self, X, y, size):
        if X.shape[1] > 40:
            raise ValueError("too wide for me")
        return X.std(axis=0)


class Broken(Spread):
    def _score(self, X, y, size):
        return X.spread()


class Blank(Spread):
    def _score(self, X, y, size):
        return np.full(X.shape[1], np.nan)


class Short(Spread):
    def _score(self, X, y, size):
        return np.ones(size)


class Forgetful(Spread):
    def _score(self, X, y, size):
        return y.mean() * X.std(axis=0)


class Sleeper(Spread):
    def _score(self, X, y, size):
        time.sleep(3600)


class Early(Spread):
    uses_labels = True
    takes_survival = True

    def _score(self, X, y, size):
        early = y["event"] & (y["time"] < np.median(y["time"]))
        return np.abs(np.corrcoef(early, X.T)[0, 1:])


class Unmarked(Early):
    takes_survival = False


class PlainEarly(SelectorMixin, BaseEstimator):
    def __init__(self, k=1):
        self.k = k

    def fit(self, X, y):
        self.support_ = Early(self.k).fit(X, y[["event", "time"]]).get_support()
        return self

    def _get_support_mask(self):
        return self.support_


class Sizeless:
    def get_params(self, deep=True):
        return {}
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A working folder outside any study, with the module ``entrant``."""
    (tmp_path / "entrant.py").write_text(ENTRANTS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.delitem(sys.modules, "entrant", raising=False)
    return tmp_path


@pytest.fixture(scope="session")
def compared(tmp_path_factory, command):
    """Run ``subsetlab compare`` in a process and a folder of its own, and return the folder of its files."""

    def compare(*arguments):
        root = tmp_path_factory.mktemp("compare")
        (root / "entrant.py").write_text(ENTRANTS)
        done = command(root, "compare", *arguments, "--out", "out")
        assert done.returncode == 0, done.stderr
        assert "(new) ranks" in done.stdout
        return root / "out"

    return compare


@pytest.fixture(scope="session")
def typeset(tmp_path_factory, unavailable):
    """Compile a comparison's LaTeX, and return the bibliography that BibTeX made for it."""

    def compile_folder(out):
        if not (shutil.which("pdflatex") and shutil.which("bibtex")):
            unavailable("pdflatex is not installed")
        copy = tmp_path_factory.mktemp("latex") / "paper"
        shutil.copytree(out, copy, ignore=shutil.ignore_patterns("runs"))
        latex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "preview"]
        for line in (latex, ["bibtex", "preview"], latex, latex):
            done = subprocess.run(line, cwd=copy, capture_output=True, encoding="utf-8", errors="replace")
            assert done.returncode == 0, done.stdout[-2000:]
        assert not re.search("undefined|multiply defined|Float too large", done.stdout)
        return (copy / "preview.bbl").read_text("utf-8")

    return compile_folder
