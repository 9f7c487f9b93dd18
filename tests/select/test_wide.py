"""Tables so wide that their columns are screened. The limits are lowered, so that a small table is one."""

import numpy as np
import pytest
from scipy import sparse

from subsetlab.select import TableSelector, stand_ins, trials
from subsetlab.select.check import fold_subsets

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(trials, "_WIDE", 100)
    monkeypatch.setattr(trials, "_SCREENED", 20)
    monkeypatch.setattr(stand_ins, "_DROPPED_BATCH", 70)


def test_the_screen_keeps_a_line_a_bend_and_what_was_asked_for(noise, random, monkeypatch):
    frame = noise(200, 300).assign(plan=random.choice(["a", "b", "c"], 200))
    y = frame.n250 + frame.n120**2 + 2 * (frame.plan == "b")
    frame["n299"] = -frame.n250 + random.normal(size=200)
    frame.loc[:5, "n250"] = np.nan
    selector = TableSelector(4, keep="n7")
    check = selector.check(frame, y)
    assert set(selector.columns_) == {"n7", "n250", "n120", "plan"}
    assert sorted(selector.ranking_) == sorted(frame) and "22 of the 301" in " ".join(selector.notices_)
    assert check.columns.set_index("column")["stand-in"]["n299"] == "n250"

    monkeypatch.setattr(trials, "_WIDE", 1000)
    unscreened = selector.check(frame, y)
    assert check.score().mean == pytest.approx(unscreened.score().mean, abs=0.05)
    assert check.score("random").mean == pytest.approx(unscreened.score("random").mean)


def test_a_sparse_table_is_screened_too(random):
    X = sparse.random_array((300, 200), density=0.2, rng=random, format="csr")
    assert TableSelector(1).fit(X, X[:, [150]].toarray().ravel() > 0).columns_ == ["x150"]


def test_the_screen_never_sees_the_held_out_rows(noise, random):
    frame, y = noise(100, 300), random.normal(size=100)
    before = TableSelector(3).choose(frame, y).trials
    fold = before.folds.outer[0]
    y[before.folds.test_rows(fold.test)] = random.normal(size=20)
    after = TableSelector(3).choose(frame, y).trials
    for (_, ours), (_, theirs) in zip(fold_subsets(before, fold), fold_subsets(after, fold), strict=True):
        assert ours.tolist() == theirs.tolist()


def test_without_a_target_the_share_rebuilt_is_not_flattered(noise, monkeypatch):
    monkeypatch.setattr(trials, "_SCREENED", 100)
    frame = noise(200, 400)
    screened = TableSelector(10).check(frame)
    monkeypatch.setattr(trials, "_WIDE", 1000)
    whole = TableSelector(10).check(frame)
    # Unweighted, the kept columns alone would be a tenth of the sample. So small a sample errs on the low side.
    assert -0.02 < screened.score().mean - whole.score().mean < 0.005
    for method in ("random", "all"):
        assert screened.score(method).mean == pytest.approx(whole.score(method).mean, abs=0.01)
