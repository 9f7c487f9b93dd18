"""Every selector picks the same subsets on another processor. Run as a script, this file prints its picks."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits

from subsetlab.objectives import OBJECTIVES
from subsetlab.search import ALGORITHMS
from subsetlab.selectors import MDDM, SELECTORS, ParetoSelector

LEAST_SQUARES = ("pca_loss", "least_squares")
FORESTS = ("accuracy", "auc")
# These call scikit-learn for each subset, which is slow, so one search must do.
SLOW = ("model", "plain_accuracy", "plain_silhouette", "plain_pca_loss")
# These magnify the rounding of the linear algebra library, which is not ours to compile. The book says so.
MAGNIFYING = ["udfs", "utsnefs"]


def tables():
    """Each is full of ties that rounding could break."""
    generator = np.random.default_rng(0)
    y = np.arange(120) % 3
    distinct = generator.normal(size=(120, 9)) + 0.7 * y[:, None] * (np.arange(9) % 2)
    flags = generator.random((120, 45)) < 0.1 + 0.2 * (y[:, None] == np.arange(45) % 5)
    pixels, digits = load_digits(return_X_y=True)
    return {
        "copies": (np.hstack([distinct, distinct[:, ::-1], 3 * distinct[:, :5] + 1]), y),
        "flags": (np.hstack([flags, ~flags[:, :6]]).astype(float), y),
        "digits": (pixels[:300], digits[:300]),
    }


def searches():
    for objective in OBJECTIVES:
        parameters = {"n_trees": 5} if objective in (*FORESTS, "plain_accuracy") else {}
        budget = 200 if objective in LEAST_SQUARES else 8 if objective in SLOW else 40
        for algorithm, has_budget in ALGORITHMS.items():
            if (
                (not has_budget and objective not in LEAST_SQUARES)
                or (algorithm == "guided" and objective not in FORESTS)
                or (algorithm != "swap" and objective in SLOW)
            ):
                continue
            search = ParetoSelector(objective, parameters, algorithm=algorithm, population=12)
            search.set_params(evaluations=has_budget and budget, max_features=20 if has_budget else 4)
            yield f"{objective} by {algorithm}", search


def picks(selector):
    if isinstance(selector, MDDM):  # a projection, of either sign
        return np.abs(selector.components_).round(6).tolist()
    return (selector.best_masks_ if isinstance(selector, ParetoSelector) else selector.order_).tolist()


def all_picks(names):
    """Of the named selectors, or of all and of every search."""
    selectors = {name: kind() for name, kind in SELECTORS.items()} | dict(searches())
    return {
        f"{name} on {table}": picks(clone(selectors[name]).fit(X, y))
        for table, (X, y) in tables().items()
        for name in names or selectors
    }


def picks_elsewhere(names, environment):
    line = [sys.executable, __file__, *names]
    done = subprocess.run(line, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_another_processor_picks_the_same(cache):
    # The oldest instructions that numba, NumPy and OpenBLAS can be held to.
    compiled = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CACHE_DIR": str(cache.mkdir("generic_kernels")),  # kept for the next run
        "NUMBA_OPT": "1",  # compiles sooner
    }
    libraries = {
        "OPENBLAS_CORETYPE": "Nehalem",
        "NPY_DISABLE_CPU_FEATURES": " ".join(np.show_config("dicts")["SIMD Extensions"].get("found", [])),
    }
    elsewhere = picks_elsewhere([], compiled | libraries) | picks_elsewhere(MAGNIFYING, compiled)
    assert [case for case, here in all_picks([]).items() if here != elsewhere[case]] == []


if __name__ == "__main__":
    print(json.dumps(all_picks(sys.argv[1:])))
