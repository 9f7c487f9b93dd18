"""Discoveries and the standings for a survival target, against planted answers. Rates are means over many seeds."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sksurv.linear_model import CoxPHSurvivalAnalysis

from subsetlab.basics.survival import survival_array
from subsetlab.basics.targets import Target
from subsetlab.select import TableSelector
from subsetlab.selectors import Discoveries
from subsetlab.selectors.discoveries.hazards import confirmed
from subsetlab.selectors.discoveries.picks import Pick
from subsetlab.selectors.discoveries.rows import Rows

NEEDED = [0, 1]


def censored(times, follow_up, event_share=0.5):
    follow_up = follow_up * np.quantile(times / follow_up, event_share)
    return survival_array(times <= follow_up, np.minimum(times, follow_up))


def short_site(random, n_rows=800, noise="exponential"):
    """Two columns set the hazard. The third is a site whose rows are followed a tenth as long."""
    X = random.normal(size=(n_rows, 8))
    X[:, 2] = X[:, 2] > 0
    times = getattr(random, noise)(size=n_rows) / np.exp(X[:, NEEDED] @ [1.8, 0.9])
    return X, censored(times, np.where(X[:, 2], 0.1, 1) * random.uniform(0.5, 1, n_rows)), None


def fading_effects(random):
    return short_site(random, n_rows=2000, noise="lognormal")


def copied_rows(random):
    X, y, _ = short_site(random, n_rows=300)
    rows = random.permutation(np.repeat(np.arange(300), 4))
    return X[rows], y[rows], None


def centres(random):
    """Each has its own hazard and follow-up, and five columns describe it."""
    groups = random.integers(30, size=500)
    X = np.hstack([random.normal(size=(500, 3)), random.normal(size=(30, 5))[groups]])
    times = random.exponential(size=500) / np.exp(X[:, NEEDED] @ [1, 0.7] + random.normal(size=30)[groups])
    return X, censored(times, random.uniform(0.1, 1, 30)[groups]), groups


def rare_flags(random):
    X = np.hstack([random.normal(size=(400, 2)), random.uniform(size=(400, 20)) < 0.006])
    times = random.exponential(size=400) / np.exp(X[:, NEEDED] @ [1, 1])
    return X, censored(times, random.uniform(size=400), event_share=0.2), None


def tied_times(random):
    X, y, _ = short_site(random)
    return X, survival_array(y["event"], np.floor(20 * y["time"] / y["time"].max())), None


@pytest.mark.parametrize("make", [short_site, fading_effects, copied_rows, centres, rare_flags, tied_times])
def test_the_rate_is_kept_and_the_needed_columns_are_found(make):
    false, found = [], []
    for seed in range(20):
        fitted = Discoveries().fit(*make(np.random.default_rng(seed)))
        picks = [[column] for column in fitted.get_support(indices=True)] + fitted.sets_
        n_true = sum(np.isin(pick, NEEDED).any() for pick in picks)
        false.append((len(picks) - n_true) / max(len(picks), 1))
        found.append(n_true / len(NEEDED))
    assert np.mean(false) <= 0.1
    assert np.mean(found) >= 0.9


def test_a_column_that_sets_the_follow_up_is_neither_needed_nor_related_if_nothing_sets_the_hazard():
    n_picked = n_related = 0
    for seed in range(30):
        random = np.random.default_rng(seed)
        X = random.uniform(size=(500, 5))
        fitted = Discoveries().fit(X, censored(random.exponential(size=500), X[:, 0], event_share=0.3))
        n_picked += fitted.get_support()[0]
        n_related += fitted.related_q_values_[0] <= 0.1
    assert max(n_picked, n_related) <= 3


def test_a_pick_gets_the_p_value_of_a_likelihood_ratio_test():
    random = np.random.default_rng(0)
    flag = random.integers(2, size=(400, 1)).astype(float)
    y = censored(random.exponential(size=400) / np.exp(0.3 * flag[:, 0]), random.uniform(size=400))

    def log_likelihood(log_hazards):
        events = np.flatnonzero(y["event"])
        at_risk = [np.exp(log_hazards[y["time"] >= y["time"][row]]).sum() for row in events]
        return np.sum(log_hazards[events] - np.log(at_risk))

    gain = log_likelihood(CoxPHSurvivalAnalysis().fit(flag, y).predict(flag)) - log_likelihood(np.zeros(400))
    rows = Rows(flag, np.zeros(1, bool), Target.of_survival(y), np.arange(400), times=[])
    (pick,) = confirmed([Pick([0], 0.0)], [], rows, np.arange(1))
    assert pick.q_value == pytest.approx(stats.chi2.sf(2 * gain, 1), rel=0.01)


def test_copies_of_a_needed_column_are_a_set():
    X, y, _ = short_site(np.random.default_rng(0))
    X[:, 7] = X[:, 0]
    fitted = Discoveries().fit(X, y)
    assert fitted.get_support(indices=True).tolist() == [1]
    assert [sorted(members) for members in fitted.sets_] == [[0, 7]]


def test_two_plain_columns_are_survival_only_if_the_task_says_so():
    X, y, _ = short_site(np.random.default_rng(0))
    plain = np.column_stack([y["time"], 1 + y["event"]])
    assert Discoveries(task="survival").fit(X, plain).get_support(indices=True).tolist() == NEEDED
    with pytest.raises(ValueError, match="looks like a time and an event"):
        Discoveries().fit(X, plain)


@pytest.mark.parametrize("keys", [["time"], ["event"], ["event", "time"]])
def test_the_standings_do_not_change_in_a_file_that_was_sorted_and_then_numbered(keys):
    random = np.random.default_rng(0)
    X, y, _ = short_site(random)
    frame = pd.DataFrame(X).add_prefix("x").assign(x2=np.where(X[:, 2], "north", "south"))
    order = pd.DataFrame(y).sort_values(keys, kind="stable").index
    numbered = frame.iloc[order].assign(patient_id=np.cumsum(random.integers(1, 9, len(X))))
    standings = TableSelector(2).fit(numbered, y[order]).standings_
    assert [name for name, standing in standings.items() if standing == "needed"] == ["x0", "x1"]
    assert "withheld" not in standings.values()
