"""Raw tables with a known truth, as people bring them: with text, IDs, dates, gaps and columns that repeat others.

Each kind draws its own sizes, so that it is no single table. Unless it says otherwise, its columns are independent and
normal, act in straight lines, and make a number in half of the problems and two classes in the rest.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from string import ascii_uppercase

import numpy as np
import pandas as pd
from scipy import linalg, optimize, special

from subsetlab.template import standardize

from needed.experiment.planted_shapes import MET_SHAPES
from needed.experiment.planted_tables import plantable, planted_values, real_table

Generator = np.random.Generator
#: The dataset of the kinds that use no real table.
GENERATED = "generated"
#: The range of an ordinary effect, in standard errors.
_CLEAR = (5, 15)


@dataclass(frozen=True)
class RawProblem:
    frame: pd.DataFrame
    #: Classes are words or yes/no.
    y: np.ndarray
    #: What there is to find: the columns that made the target.
    needed: list[str]
    #: The columns that name a batch, a site or a patient. One that is not set aside is a true pick, but none to find.
    batches: list[str] = field(default_factory=list)
    #: The columns that nobody would offer to a model: IDs and dates.
    set_aside: list[str] = field(default_factory=list)
    #: The target without its noise, where columns repeat each other and other columns than the needed ones can hold it.
    signal: np.ndarray | None = None


def gaps_of(name: str) -> str:
    """The name under which a column's gaps are needed or picked, apart from its values."""
    return f"gaps of {name}"


def normal_columns(generator: Generator, n_rows: int, n_columns: int) -> pd.DataFrame:
    return pd.DataFrame(generator.normal(size=(n_rows, n_columns))).add_prefix("x")


def _some(generator: Generator, frame: pd.DataFrame, fewest: int, most: int) -> list[str]:
    return generator.choice(frame.columns, generator.integers(fewest, most + 1), replace=False).tolist()


def effects(generator: Generator, count: int, n_rows: int, errors: tuple[float, float]) -> np.ndarray:
    """With random signs, and so many standard errors large for a column and a noise of variance 1."""
    return generator.choice([-1, 1], count) * generator.uniform(*errors, count) / np.sqrt(n_rows)


def _signal(generator: Generator, columns: pd.DataFrame, errors: tuple[float, float] = _CLEAR) -> np.ndarray:
    return columns.to_numpy(float) @ effects(generator, columns.shape[1], len(columns), errors)


def _draw_target(generator: Generator, signal: np.ndarray) -> np.ndarray:
    """A number or two classes. With log odds of twice the signal, a small effect is as clear in either."""
    centered = signal - signal.mean()
    if generator.random() < 0.5:
        return centered + generator.normal(size=len(signal))
    return generator.random(len(signal)) < special.expit(2 * centered)


def shifts(generator: Generator, members: np.ndarray, n_columns: int) -> np.ndarray:
    """For each row its group's shift of each column, which is about as large as the column's own spread."""
    spread = generator.uniform(0.5, 1.5)
    return generator.normal(scale=spread, size=(members.max() + 1, n_columns))[members]


def _letters(number: int) -> str:
    """A to Z, then AA to ZZ, and so on."""
    repeats, place = divmod(number, len(ascii_uppercase))
    return ascii_uppercase[place] * (1 + repeats)


def coded(word: str, members: np.ndarray, coding: str) -> pd.Series:
    """A column that names each row's group, as "text", as "numbers", or as numbers under the name of an "id"."""
    if coding == "text":
        return pd.Series([f"{word} {_letters(member)}" for member in members], name=word)
    return pd.Series(members + 1, name=f"{word}_id" if coding == "id" else word)


def _in_batches(generator: Generator, members: np.ndarray, names: pd.Series) -> RawProblem:
    n_rows = len(members)
    frame = normal_columns(generator, n_rows, 14) + shifts(generator, members, 14)
    frame["age"] = generator.normal(size=n_rows)
    needed = _some(generator, frame, 1, 4)
    signal = _signal(generator, frame[needed]) + shifts(generator, members, 1)[:, 0]
    # Whole numbers that repeat, as a site's do, but that are an amount.
    frame["age"] = np.round(50 + 10 * frame["age"]).astype(int)
    set_aside = [names.name] if names.name.endswith("_id") else []
    return RawProblem(frame.join(names), _draw_target(generator, signal), needed, [names.name], set_aside)


def _batches(generator: Generator, coding: str) -> RawProblem:
    members = generator.integers(4, size=1000)
    return _in_batches(generator, members, coded("batch", members, coding))


def _sites(generator: Generator, coding: str) -> RawProblem:
    members = generator.choice(40, size=2000, p=generator.dirichlet(np.full(40, 5)))
    return _in_batches(generator, members, coded("site", members, coding))


def batches_as_text(generator: Generator) -> RawProblem:
    """Four batches shift the target and 14 of 15 columns in 1,000 rows, and a column of text names the batch."""
    return _batches(generator, "text")


def batches_as_numbers(generator: Generator) -> RawProblem:
    """The same tables, with the batch as a whole number."""
    return _batches(generator, "numbers")


def batches_as_id(generator: Generator) -> RawProblem:
    """The same tables, with the batch in a column `batch_id`, which is set aside."""
    return _batches(generator, "id")


def sites_as_text(generator: Generator) -> RawProblem:
    """Forty sites of unequal size shift the target and 14 of 15 columns in 2,000 rows, and text names the site."""
    return _sites(generator, "text")


def sites_as_numbers(generator: Generator) -> RawProblem:
    """The same tables, with the site as a whole number."""
    return _sites(generator, "numbers")


def sites_as_id(generator: Generator) -> RawProblem:
    """The same tables, with the site in a column `site_id`, which is set aside."""
    return _sites(generator, "id")


def few_patients(generator: Generator) -> RawProblem:
    """Six patients have 100 rows and one class each, and differ in 12 columns that have no bearing on the class."""
    patients = generator.permutation(600) // 100
    frame = normal_columns(generator, 600, 12) + shifts(generator, patients, 12)
    frame = frame.join(coded("patient", patients, "id"))
    is_ill = generator.permutation(6) < 3
    return RawProblem(frame, is_ill[patients], [], ["patient_id"], ["patient_id"])


def visits(generator: Generator) -> RawProblem:
    """Each of 80 to 200 patients has 2 to 8 visits and a level of their own, and one lasting trait is needed too."""
    n_patients = generator.integers(80, 201)
    patients = np.repeat(np.arange(n_patients), generator.integers(2, 9, n_patients))
    measured = normal_columns(generator, len(patients), 10) + shifts(generator, patients, 10)
    traits = pd.DataFrame(generator.normal(size=(n_patients, 5))[patients]).add_prefix("trait")
    needed = _some(generator, measured, 1, 3)
    # A trait has only as many cases as there are patients.
    by_trait = effects(generator, 1, n_patients, (5, 10)) * traits["trait0"].to_numpy()
    signal = _signal(generator, measured[needed]) + by_trait + shifts(generator, patients, 1)[:, 0]
    frame = measured.join(traits).join(coded("patient", patients, "id"))
    return RawProblem(
        frame, _draw_target(generator, signal), [*needed, "trait0"], ["patient_id"], ["patient_id"]
    )


def survey(generator: Generator) -> RawProblem:
    """The 1,500 rows come in runs of 10 to 75 from one of 8 to 30 regions, which shifts the columns and the target."""
    regions = generator.integers(generator.integers(8, 31), size=1500)
    members = np.repeat(regions, generator.integers(10, 76))[:1500]
    return _in_batches(generator, members, coded("region", members, "text"))


#: Columns that repeat each other, the one of them that acts on the target, and what it adds to the target.
Coding = tuple[pd.DataFrame, str, np.ndarray]


def _plans(generator: Generator, n_rows: int) -> tuple[pd.Series, np.ndarray, np.ndarray]:
    """A category of 3 to 6 values, its codes, and its effect."""
    n_plans = generator.integers(3, 7)
    codes = generator.integers(n_plans, size=n_rows)
    return coded("plan", codes, "text"), codes, generator.normal(size=n_plans)[codes]


def _one_acts(generator: Generator, columns: pd.DataFrame) -> Coding:
    (name,) = _some(generator, columns, 1, 1)
    return columns, name, columns[name].to_numpy(float)


def plan_and_code(generator: Generator, n_rows: int) -> Coding:
    plans, codes, effect = _plans(generator, n_rows)
    return plans.to_frame().assign(tariff=codes + 1), "plan", effect


def plan_and_dummies(generator: Generator, n_rows: int) -> Coding:
    plans, _, effect = _plans(generator, n_rows)
    flags = pd.get_dummies(plans, dtype=int, drop_first=generator.random() < 0.5)
    return plans.to_frame().join(flags), "plan", effect


def parts_and_total(generator: Generator, n_rows: int) -> Coding:
    amounts = generator.gamma(4, 25, size=(n_rows, generator.integers(2, 5)))
    parts = pd.DataFrame(amounts.round(2)).add_prefix("part")
    return _one_acts(generator, parts.assign(total=parts.sum(axis=1)))


def shares_of_one(generator: Generator, n_rows: int) -> Coding:
    shares = generator.dirichlet(np.full(generator.integers(3, 6), 3), n_rows)
    return _one_acts(generator, pd.DataFrame(shares).add_prefix("share"))


def factors_and_product(generator: Generator, n_rows: int) -> Coding:
    months = generator.integers(1, 73, n_rows)
    price = generator.uniform(generator.uniform(20, 100), 120, n_rows).round(2)
    columns = pd.DataFrame({"months": months, "price": price, "paid": months * price})
    _, name, values = _one_acts(generator, columns)
    # In logarithms the product is a sum, so that curves of any two columns give the third exactly.
    return columns, name, np.log(values) if generator.random() < 0.5 else values


def equal_columns(generator: Generator, n_rows: int) -> Coding:
    values = generator.normal(size=n_rows)
    return _one_acts(generator, pd.DataFrame({f"copy{number}": values for number in range(3)}))


CODINGS = [
    plan_and_code,
    plan_and_dummies,
    parts_and_total,
    shares_of_one,
    factors_and_product,
    equal_columns,
]


def _redundant(generator: Generator, make: Callable[[Generator, int], Coding]) -> RawProblem:
    """The columns that repeat each other hold most of the signal. One of eight other columns holds the rest."""
    n_rows = generator.integers(300, 1501)
    columns, name, effect = make(generator, n_rows)
    others = normal_columns(generator, n_rows, 8)
    strong = generator.uniform(0.5, 1) * standardize(effect[:, None])[:, 0]
    signal = strong + _signal(generator, others[["x0"]], (5, 8))
    return RawProblem(others.join(columns), _draw_target(generator, signal), [name, "x0"], signal=signal)


def category_and_code(generator: Generator) -> RawProblem:
    """A needed category stands beside its code as a whole number."""
    return _redundant(generator, plan_and_code)


def category_and_dummies(generator: Generator) -> RawProblem:
    """A needed category stands beside a yes/no column for each of its values, or for all but one."""
    return _redundant(generator, plan_and_dummies)


def total_and_parts(generator: Generator) -> RawProblem:
    """A total stands beside its two to four parts, and one of these columns makes the target."""
    return _redundant(generator, parts_and_total)


def shares(generator: Generator) -> RawProblem:
    """Three to five shares sum to 1, and one of them makes the target."""
    return _redundant(generator, shares_of_one)


def product(generator: Generator) -> RawProblem:
    """Months and a price stand beside their product, and one of the three, or its logarithm, makes the target."""
    return _redundant(generator, factors_and_product)


def three_copies(generator: Generator) -> RawProblem:
    """A strong column stands in the table three times."""
    return _redundant(generator, equal_columns)


def rare_class(generator: Generator) -> RawProblem:
    """About 50 of 4,000 rows are of the rare class, and 2 or 3 of 15 columns have effects of 5 to 9 standard errors."""
    frame = normal_columns(generator, 4000, 15)
    needed = _some(generator, frame, 2, 3)
    n_positives = generator.integers(40, 61)
    log_odds = frame[needed].to_numpy() @ effects(generator, len(needed), n_positives, (5, 9))
    intercept = optimize.brentq(lambda level: special.expit(level + log_odds).sum() - n_positives, -30, 0)
    return RawProblem(frame, generator.random(4000) < special.expit(intercept + log_odds), needed)


def grades(generator: Generator) -> RawProblem:
    """The target is one of 6 to 9 ordered grades, some of them rare, and 6 to 10 of 20 columns are needed."""
    frame = normal_columns(generator, generator.integers(500, 1501), 20)
    needed = _some(generator, frame, 6, 10)
    hidden = _signal(generator, frame[needed], (4, 8)) + generator.normal(size=len(frame))
    limits = np.linspace(-generator.uniform(2, 2.6), generator.uniform(0, 2.6), generator.integers(5, 9))
    return RawProblem(frame, 1 + np.digitize(hidden / hidden.std(), limits), needed)


def long_narrow(generator: Generator) -> RawProblem:
    """There are 20,000 rows, and 4 to 8 of 15 columns have effects of 4 to 12 standard errors."""
    frame = normal_columns(generator, 20_000, 15)
    needed = _some(generator, frame, 4, 8)
    return RawProblem(frame, _draw_target(generator, _signal(generator, frame[needed], (4, 12))), needed)


def long_correlated(generator: Generator) -> RawProblem:
    """In 2,000 rows, each of 30 columns correlates 0.3 to 0.8 with the next, and effects are 3 to 6 standard errors."""
    correlations = linalg.toeplitz(generator.uniform(0.3, 0.8) ** np.arange(30))
    values = generator.normal(size=(2000, 30)) @ linalg.cholesky(correlations)
    frame = pd.DataFrame(values).add_prefix("x")
    needed = _some(generator, frame, 5, 10)
    # A coefficient's standard error grows with what the other columns tell of its column.
    inflated = frame * np.sqrt(np.diag(linalg.inv(correlations)))
    return RawProblem(frame, _draw_target(generator, _signal(generator, inflated[needed], (3, 6))), needed)


def _ordinary(generator: Generator) -> RawProblem:
    """Two to four of 12 columns are needed, and one of them is strong."""
    frame = normal_columns(generator, generator.integers(500, 1501), 12)
    needed = _some(generator, frame, 2, 4)
    strong = generator.uniform(0.5, 2) * frame[needed[-1]].to_numpy()
    return RawProblem(frame, _draw_target(generator, strong + _signal(generator, frame[needed[:-1]])), needed)


def _follower(generator: Generator, y: np.ndarray) -> np.ndarray:
    """A value of variance 1 that correlates 0.6 to 0.99 with the target."""
    correlation = generator.uniform(0.6, 0.99)
    scaled = standardize(y[:, None].astype(float))[:, 0]
    return correlation * scaled + np.sqrt(1 - correlation**2) * generator.normal(size=len(y))


def date_follows_target(generator: Generator) -> RawProblem:
    """In shuffled rows a date, which is set aside, is later where the target is higher, and its weekday is a column."""
    problem = _ordinary(generator)
    days = np.round(200 * _follower(generator, problem.y))
    dates = pd.Timestamp("2022-01-01") + pd.to_timedelta(days, unit="D")
    frame = problem.frame.assign(date=dates.strftime("%Y-%m-%d"), weekday=dates.day_of_week)
    return replace(problem, frame=frame, set_aside=["date"])


def gaps_follow_target(generator: Generator) -> RawProblem:
    """One column's values are noise but its gaps follow the target, and a needed and an idle one have random gaps."""
    problem = _ordinary(generator)
    frame = problem.frame.copy()
    leaking, idle = frame.columns.difference(problem.needed)[:2]
    follower = _follower(generator, problem.y)
    frame.loc[follower > np.quantile(follower, generator.uniform(0.6, 0.9)), leaking] = np.nan
    for name in (problem.needed[0], idle):
        frame.loc[generator.random(len(frame)) < generator.uniform(0.05, 0.3), name] = np.nan
    return replace(problem, frame=frame, needed=[*problem.needed, gaps_of(leaking)])


def real_wide(generator: Generator, dataset: str) -> RawProblem:
    """Four columns make the target among up to 1,000 of a radiomics table, near copies and all, in up to 200 rows."""
    X, _ = real_table(dataset)
    X = X[generator.permutation(len(X))[:200]]
    X = X[:, generator.permutation(X.shape[1])[:1000]]
    places = generator.choice(plantable(X), 4, replace=False)
    shape = MET_SHAPES[generator.integers(len(MET_SHAPES))]
    y = shape(planted_values(X[:, places]), 0.6, generator)
    if y.dtype.kind != "f":
        y = np.array(list("abcd"))[y]
    frame = pd.DataFrame(X).add_prefix("x")
    return RawProblem(frame, y, frame.columns[places].tolist())


_BY_GROUP = {
    "batches": [
        batches_as_text,
        batches_as_numbers,
        batches_as_id,
        sites_as_text,
        sites_as_numbers,
        sites_as_id,
    ],
    "related_rows": [few_patients, visits, survey],
    "redundant": [category_and_code, category_and_dummies, total_and_parts, shares, product, three_copies],
    "power": [rare_class, grades, long_narrow, long_correlated],
    "leaks": [date_follows_target, gaps_follow_target],
}
#: Names that stand for several kinds.
RAW_GROUPS = {group: [kind.__name__ for kind in kinds] for group, kinds in _BY_GROUP.items()}
RAW_KINDS: dict[str, Callable[..., RawProblem]] = {
    kind.__name__: kind for kinds in [*_BY_GROUP.values(), [real_wide]] for kind in kinds
}


def draw_raw(dataset: str, kind: str, seed: int) -> RawProblem:
    """One problem, the same for every method. Kinds that differ only in a coding draw the same numbers."""
    has_real_table, needs_real_table = dataset != GENERATED, kind == "real_wide"
    if has_real_table != needs_real_table:
        raise ValueError(
            f"The kind 'real_wide' takes a real table, and every other the dataset {GENERATED!r}."
        )
    without_coding = kind.partition("_as_")[0]
    generator = np.random.default_rng([zlib.crc32(f"{dataset} {without_coding}".encode()), seed])
    problem = RAW_KINDS[kind](generator) if dataset == GENERATED else real_wide(generator, dataset)
    # In a random order, so that no tie favours a needed column.
    order = generator.permutation(problem.frame.shape[1])
    return replace(problem, frame=problem.frame.iloc[:, order])
