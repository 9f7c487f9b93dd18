"""How many columns are kept when no number is asked for."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score, roc_auc_score

from subsetlab.heldout.sizes import choose_size, ladder
from subsetlab.select import TableSelector
from subsetlab.selectors import recommend

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
WOBBLE = np.array([-2, -1, 0, 1, 2])


def size_for(curve, margin=0.01):
    """``curve`` gives each size's score in five blocks. No column scores 0."""
    scores = pd.DataFrame({0: np.zeros(5), **curve}).rename_axis("block").reset_index()
    scores = scores.melt("block", var_name="size").astype({"size": int})
    return choose_size(scores.assign(ranker=0, weight=1.0, ties=0.0, fit=scores["value"]), margin)[1]


def test_a_size_that_cannot_be_told_from_the_best_is_not_taken_for_as_good():
    assert size_for({1: 0.795 + 0.0001 * WOBBLE, 2: 0.8, 9: 0.8}) == 1
    assert size_for({1: 0.795 + 0.05 * WOBBLE, 2: 0.8, 9: 0.8}) == 2


def noisy(means, noise, seed):
    """A curve with these true means, whose mean over the blocks has the standard error ``noise``."""
    random = np.random.default_rng(seed)
    return {size: mean + noise * np.sqrt(5) * random.normal(size=5) for size, mean in means.items()}


def test_a_flat_and_noisy_curve_gives_a_size_in_its_middle():
    means = {size: 0.9 - 0.3 / size for size in ladder(5000)}
    sizes = np.array([size_for(noisy(means, 0.015, seed)) for seed in range(20)])
    assert np.isin(sizes, [200, 500]).sum() >= 18


def test_a_curve_that_rises_to_its_end_keeps_all_columns():
    means = {size: 0.5 + 0.4 * np.sqrt(size / 300) for size in ladder(300)}
    assert all(size_for(noisy(means, 0.015, seed)) == 300 for seed in range(10))


def test_all_columns_are_not_kept_if_they_are_far_behind():
    assert size_for({1: 0.5 + 0.4 * WOBBLE, 9: 0.25}) == 1


def test_many_small_gains_are_not_given_up_beyond_the_margin():
    means = {size: 0.8 + 0.003 * np.log2(size) for size in ladder(1000)}
    assert size_for(noisy(means, 0, seed=0)) == 100


def test_the_size_of_a_wide_table_does_not_hang_on_the_seed():
    random = np.random.default_rng(0)
    y = np.arange(80) % 2
    X = random.normal(size=(80, 5000))
    X[:, :100] += 0.6 * y[:, None]
    choices = [TableSelector(random_state=seed).choose(X, y) for seed in range(5)]
    sizes = [choice.size for choice in choices]
    assert max(sizes) <= 3 * min(sizes) and max(sizes) < 5000
    assert len({tuple(choice.folds.blocks) for choice in choices}) == 5


@pytest.mark.parametrize("count", [1, 7, 100, 101, 5748])
def test_the_sizes_run_up_to_all_columns(count):
    assert ladder(count)[0] == 1 and ladder(count)[-1] == count


@pytest.mark.parametrize("levels", [2, 3, 24])
def test_a_planted_category_is_mostly_kept_alone(levels):
    kept = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        codes = random.integers(levels, size=400)
        frame = pd.DataFrame(random.normal(size=(400, 4))).add_prefix("n")
        frame["plan"] = [f"plan {code}" for code in codes]
        frame["other"] = random.choice(list("abcdefgh"), 400)
        selector = TableSelector().fit(frame, random.random(400) < 0.1 + 0.8 * (codes % 2))
        assert len(selector.ranking_) == 6
        kept.append(selector.columns_)
    assert all(names[0] == "plan" for names in kept) and kept.count(["plan"]) >= 16


@pytest.mark.parametrize("kind", ["number", "category"])
def test_a_column_whose_gaps_are_the_signal_is_mostly_kept_alone(kind):
    kept = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        frame, ill = pd.DataFrame(random.normal(size=(300, 5))).add_prefix("n"), random.random(300) < 0.4
        values = frame.n2 if kind == "number" else pd.Series(random.choice(list("abc"), 300))
        frame["n2"] = values.mask(random.random(300) < np.where(ill, 0.85, 0.05))
        selector = TableSelector().fit(frame, ill)
        assert not any(text.startswith("Nothing was") for text in selector.warnings_)
        kept.append(selector.columns_)
    assert all(names[0] == "n2" for names in kept) and kept.count(["n2"]) >= 16


def loss_against_all(selector, X, y, n_training, score):
    """On the later rows, by scikit-learn's ridge regression."""
    support = selector.fit(X[:n_training], y[:n_training]).get_support()
    scores = []
    for columns in (X, X[:, support]):
        model = RidgeCV(np.logspace(-1, 5, 13)).fit(columns[:n_training], y[:n_training])
        scores.append(score(y[n_training:], model.predict(columns[n_training:])))
    return scores[0] - scores[1]


def test_a_wide_table_of_few_rows_keeps_its_score():
    losses = []
    for seed in range(8):
        random = np.random.default_rng(seed)
        y = np.arange(611) % 2
        X = random.normal(size=(611, 3000))
        X[:, :600] += 0.3 * y[:, None]
        losses.append(loss_against_all(TableSelector(), X, y, 111, roc_auc_score))
    assert np.mean(losses) <= 0.01


@pytest.mark.parametrize("hurry", [False, True])
@pytest.mark.parametrize("task", ["supervised", "regression"])
def test_recommend_keeps_as_many_as_the_score_needs(random, task, hurry):
    X = random.normal(size=(1500, 300))
    score = r2_score if task == "regression" else roc_auc_score
    by_all, by_two = X.sum(axis=1), 4 * X[:, 5] + 3 * X[:, 77] + random.normal(size=1500)
    if task == "supervised":
        by_all, by_two = by_all > 0, by_two > 0
    selector = recommend(task, hurry=hurry)
    assert loss_against_all(selector, X, by_all, 500, score) <= 0.01
    assert selector.fit(X[:500], by_two[:500]).get_support(indices=True).tolist() == [5, 77]


def test_a_larger_margin_trades_score_for_a_shorter_list(noise, random, select):
    frame = noise(800, 6)
    frame["y"] = frame.iloc[:, :3] @ [3, 1.5, 0.7] + 0.3 * random.normal(size=800)
    assert select(frame, "--target=y").names == ["n0", "n1", "n2"]
    assert select(frame, "--target=y", "--margin=0.1").names == ["n0", "n1"]
    assert select(frame, "--target=y", "--margin=0.4").names == ["n0"]


def test_the_cost_is_said_of_the_sizes_that_were_scored(noise, random):
    frame = noise(200, 10)
    check = TableSelector().check(frame, frame @ 0.7 ** np.arange(10) + random.normal(size=200) > 0)
    sizes = check.scores.query("method == 'selected'")["size"]
    assert sizes.nunique() > 1
    assert f"kept {sizes.min()} to {sizes.max()} columns, against {check.choice.size} with" in check.cost


def test_without_a_target_the_columns_that_are_lost_are_named(noise, random, select):
    spectrum = 0.02 * noise(200, 100) + random.normal(size=(200, 1))
    distinct = noise(200, 3).set_axis(["age", "dose", "weight"], axis=1)
    for report in (False, True):
        done = select(spectrum.join(distinct), report=report)
        assert all(name in done.names or repr(name) in done.notices for name in distinct)


def test_without_a_target_unrelated_columns_are_all_kept_and_not_praised(noise, select):
    done = select(noise(100, 5), report=True)
    assert len(done.names) == 5 and "--features" in done.notices and "carry signal" not in done.page


def test_the_size_of_a_real_table_of_genes_does_not_hang_on_the_seed(public):
    genes = public("allaml")
    sizes = [TableSelector(random_state=seed).choose(genes.X[:, :2000], genes.y).size for seed in range(5)]
    assert max(sizes) <= 3 * min(sizes)


def test_a_few_strong_columns_of_a_wide_table_are_kept_alone(random):
    X = random.normal(size=(150, 2000))
    y = 2 * X[:, 7] + 2 * X[:, 900] + 0.5 * random.normal(size=150)
    assert sorted(TableSelector().fit(X, y).columns_) == ["x7", "x900"]
