"""Tables that mislead a selection, each with a planted answer."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes

from subsetlab.select import TableSelector


def test_a_rare_class_is_found_and_its_signal_seen(noise, random, select):
    frame = noise(600, 5).assign(night=random.integers(2, size=600), wear=random.normal(size=600))
    risk = frame.wear + 0.8 * random.normal(size=600)
    done = select(
        frame.assign(failed=risk > risk.quantile(0.95)), "--target=failed", "--features=1", report=True
    )
    assert done.names == ["wear"] and "carry signal" in done.page and "Nothing was" not in done.page


def test_a_table_of_categories_alone(random, select):
    frame = pd.DataFrame(random.choice(["y", "n"], (40, 2)), columns=["q1", "q2"])
    assert select(frame.assign(side=frame.q1 == "y"), "--target", "side").names == ["q1"]


def test_a_category_of_many_rare_values_does_not_memorise_the_target(noise, random, select):
    frame = noise(400, 2).assign(street=[f"street {n}" for n in random.integers(150, size=400)])
    done = select(frame.assign(y=frame.n0 + 2 * random.normal(size=400)), "--target=y", "--features=1")
    assert done.names == ["n0"] and "street" in Path("table-selection/ranking.csv").read_text()


def test_a_curve_is_found_without_noise_columns(noise, random, select):
    frame = noise(300, 12).assign(temp=random.uniform(-2, 2, 300))
    loss = frame.temp**2 + 0.3 * random.normal(size=300)
    assert select(frame.assign(loss=loss), "--target", "loss").names == ["temp"]


def test_an_exclusive_or_is_found_among_2000_columns(noise):
    frame = noise(200, 2000)
    assert sorted(TableSelector(2).fit(frame, frame.n3 * frame.n1800 > 0).columns_) == ["n1800", "n3"]


def test_a_wide_table_without_signal_states_the_limit(noise, select):
    done = select(noise(40, 300).assign(y=np.arange(40) % 2), "--target", "y", "--features", "2")
    assert "Nothing was clearly explained" in done.notices and "only together" in done.notices


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("name", ["subject", "Tier"])
def test_a_running_number_is_not_endorsed(noise, random, select, name, shuffled):
    number = np.repeat(np.arange(1, 21), 6)
    frame = noise(120, 4).assign(**{name: number}, ill=number > 10)
    frame = frame.sample(frac=1, random_state=0) if shuffled else frame
    done = select(frame, "--target", "ill")
    assert f"as with --group {name}" in done.notices
    assert name not in done.names or f"Warning: The column {name!r}" in done.notices
    assert name not in select(frame, "--target", "ill", "--id", name).names


@pytest.mark.parametrize("task", ["classes", "number"])
def test_a_leak_is_named(noise, random, select, task):
    frame = noise(300, 4)
    y = frame.n0 + random.normal(size=300)
    if task == "classes":
        y = y > 0
        frame["paid out"] = np.where(y ^ (random.random(300) < 0.02), "closed", "open")
    else:
        frame["paid out"] = 3 * y + 0.2 * random.normal(size=300)
    assert "--drop 'paid out'" in select(frame.assign(y=y), "--target", "y").notices
    done = select(frame.assign(y=y), "--target", "y", "--drop", "paid out")
    assert done.names[0] == "n0" and "Warning" not in done.notices


def test_keep_overrides_the_guess_of_an_id(noise, random, select):
    frame = noise(40, 2).assign(pipe_ID=random.integers(20, 60, 40))
    frame["flow"] = 1.5 * frame.pipe_ID + random.normal(size=40)
    done = select(frame, "--target", "flow")
    assert "pipe_ID" not in done.names and "--keep" in done.notices
    assert select(frame, "--target", "flow", "--keep", "pipe_id").names == ["pipe_ID"]


def test_genes_in_rows(noise, select, run):
    frame = noise(300, 8).add_prefix("S") + 8
    frame.insert(0, "gene", [f"GENE{row}" for row in range(300)])
    assert "--transpose" in select(frame, "--features", "3").notices
    names = select(frame, "--features", "3", "--transpose").names
    assert len(names) == 3 and set(names) <= set(frame.gene)
    cut = run("apply", "table-selection", "table.csv").names
    assert cut == Path("table-selection/reduced.csv").read_text().splitlines() and len(cut) == 9


def test_an_open_comparison_is_undecided_and_has_its_figures(select):
    done = select(load_diabetes(as_frame=True).frame, "--target", "target", "--features", "5", report=True)
    assert "bmi" in done.names and "carry signal" in done.page and "chance" not in done.page
    assert "cannot tell" in done.notices and "95% interval" in done.notices


@pytest.mark.parametrize("report", [False, True])
def test_noise_is_said_to_explain_nothing(noise, select, report):
    done = select(noise(60, 10).assign(y=np.arange(60) % 2), "--target", "y", report=report)
    assert done.notices.count("Nothing was clearly explained") == 1


def test_a_choice_among_equals_is_called_unstable(noise, random, select):
    signal = random.normal(size=150)
    frame = noise(150, 40).add(signal, axis=0).assign(y=signal)
    done = select(frame, "--target", "y", "--features", "3", report=True)
    assert "The choice is unstable" in done.notices and "The choice is unstable" in done.page


def test_independent_columns_do_not_stand_for_one_another(noise, select):
    assert "next to nothing" in select(noise(200, 8), "--features", "3").notices


def test_the_owners_model_judges_the_choice(noise, random, select, monkeypatch):
    monkeypatch.syspath_prepend("nowhere")  # so that the command's addition to the path is undone
    frame = noise(300, 4)
    frame["y"] = 2 * frame.n0**2 + frame.n1 + 0.1 * random.normal(size=300)
    Path("owners.py").write_text("from sklearn.linear_model import Ridge\nmodel = Ridge(alpha=3)\n")
    assert select(frame, "--target=y", "--features=1").names == ["n0"]
    assert select(frame, "--target=y", "--features=1", "--model=owners:model").names == ["n1"]


@pytest.mark.parametrize(
    ("targets", "model", "metric"),
    [
        (["rare"], "ridge-forest", "balanced_accuracy"),
        (["rare"], "linear", "f1"),
        (["number"], "boosting", "neg_mean_absolute_error"),
        (["rare", "common"], "linear", "f1_macro"),
        (["rare", "common"], "sklearn.neighbors:KNeighborsClassifier", None),
    ],
)
def test_models_and_metrics(noise, random, select, targets, model, metric):
    frame = noise(200, 2)
    signal = frame.n1 + 0.4 * random.normal(size=200)
    made = {"rare": np.where(signal > 1, "broke", "fine"), "number": signal / 1000, "common": signal > 0}
    made["rare"] = made["rare"] if len(targets) == 1 else signal > 1
    flags = [*(f"--target={name}" for name in targets), f"--model={model}", "--features=1"]
    done = select(
        frame.assign(**{name: made[name] for name in targets}),
        *flags,
        *([f"--metric={metric}"] if metric else []),
    )
    assert done.names == ["n1"] and "Nothing was" not in done.notices


def test_a_date_column_is_offered_for_testing_in_time(noise, select):
    frame = noise(200, 3).assign(date=pd.date_range("2021-01-01", periods=200).strftime("%d/%m/%Y"))
    frame["y"] = frame.n0 + frame.n1
    assert "--time date" in select(frame, "--target", "y").notices
    assert "from earlier rows alone" in select(frame, "--target", "y", "--time", "date", report=True).page


def test_a_number_that_counts_through_the_file_is_named(noise, random, select):
    batch = np.repeat(np.arange(1, 21), 6)
    frame = noise(120, 4).assign(Tier=batch, y=batch + random.normal(size=120))
    notices = select(frame, "--target", "y").notices
    assert "may be a running number" in notices and "--group Tier" in notices and "--id Tier" in notices


def test_an_id_of_too_few_values_for_the_folds_is_named(noise, select):
    frame = noise(120, 4).assign(animal_id=np.arange(120) % 5)
    frame["ill"] = frame.n0 > 0
    done = select(frame, "--target", "ill", report=True)
    assert "The ID 'animal_id' repeats" in done.notices and "--group animal_id" in done.page
    assert "repeats:" not in select(frame, "--target", "ill", "--group", "animal_id").notices
