"""Time the sides of one job on the same data, each in a process of its own, and judge what they return."""

import multiprocessing
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from multiprocessing.connection import Connection
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from subsetlab.basics.settings import Count
from subsetlab.datasets import Dataset, make_taxonomy, make_topics
from subsetlab.names import resolve
from subsetlab.protocols.settings import DataSettings, Tables
from subsetlab.protocols.splits import Split, multilabel_split, split, stratified_split

_TEST_ROWS = 500
# A side warms up on this corner of the data, which is enough to load its imports and numba's cache.
_WARM_UP_ROWS, _WARM_UP_TEST_ROWS, _WARM_UP_COLUMNS = 120, 20, 60
# A quick call is repeated up to these bounds, as the fastest of several is the least disturbed.
_REPEAT_SECONDS, _MAX_REPEATS = 0.5, 20


@dataclass(frozen=True)
class Job:
    """``sides[name](split)`` prepares, untimed, the call that is timed. ``quality`` judges its result."""

    sides: dict[str, Callable[[Split], Callable[[], Any]]]
    quality: Callable[[Split, Any], float]
    measure: str


class CostSettings(DataSettings):
    """The protocol of the template ``cost``: each side of a ``Job`` is timed in a process of its own.

    ``run`` returns ``timings``: seconds, the rise in peak resident memory, and quality, for each side, shape and
    seed. On Windows nothing is timed, and every side has the status "skipped".
    """

    job: str
    shapes: list[Annotated[list[Count], Field(min_length=2, max_length=2)]]
    test_share: Annotated[float, Field(gt=0, lt=1)]
    limit_seconds: Count

    @model_validator(mode="after")
    def _known_job(self) -> Self:
        resolve(self.job, {}, "job")
        if self.shapes and self.dataset not in ("taxonomy", "topics"):
            raise ValueError("Only the generated datasets, taxonomy and topics, can take `shapes`.")
        return self

    @property
    def timed(self) -> Job:
        """The job that ``job`` names."""
        return resolve(self.job, {}, "job")

    def run(self) -> Tables:
        job = self.timed
        rows = []
        for seed in self.seeds:
            for shape in self.shapes or [[]]:
                part = _split(self, shape, seed)
                for side in job.sides:
                    measured = _time_side(self, side, part) if _can_measure() else {"status": "skipped"}
                    quality = job.quality(part, measured.pop("result")) if "result" in measured else np.nan
                    facts = {"seed": seed, "rows": len(part.X), "features": part.X.shape[1], "side": side}
                    blank = {"seconds": np.nan, "megabytes": np.nan}
                    rows.append(facts | blank | measured | {"quality": quality, "measure": job.measure})
        return {"timings": pd.DataFrame(rows)}


def _can_measure() -> bool:
    """Whether this system has the calls that isolate a side and read its memory. Windows has neither."""
    return "forkserver" in multiprocessing.get_all_start_methods() and find_spec("resource") is not None


def _process_context() -> Any:
    if sys.platform != "linux":  # the system libraries of macOS do not survive a fork
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    return context


def _time_side(settings: CostSettings, side: str, part: Split) -> dict[str, Any]:
    context = _process_context()
    ours, theirs = context.Pipe()
    process = context.Process(target=_measure, args=(settings.job, side, part, theirs), daemon=True)
    process.start()
    theirs.close()
    try:
        measured = ours.recv()
        if measured is None:  # warmed up; the clock runs
            measured = ours.recv() if ours.poll(settings.limit_seconds) else {"status": "stopped"}
    finally:
        process.kill()
        process.join()
    if "error" in measured:
        raise RuntimeError(f"{side} failed: {measured['error']}")
    return measured


def _split(settings: CostSettings, shape: list[int], seed: int) -> Split:
    if not shape:
        data = settings.load(seed)
        if data.y is not None and data.y.ndim == 2:
            return multilabel_split(data, "given", seed)
        return stratified_split(data, settings.test_share, seed)
    data = _generate(settings.dataset, shape[0] + _TEST_ROWS, shape[1], seed)
    assert data.y is not None
    return split(data.X, data.y, np.arange(len(data.X)) >= shape[0])


def _generate(name: str, n_rows: int, n_features: int, seed: int) -> Dataset:
    if name == "topics":
        return make_topics(n_rows, n_features=n_features, random_state=seed)
    shares = {"n_linear": 15, "n_nonlinear": 15, "n_structured": 20, "n_sweep": 10}
    counts = {kind: share * n_features // 100 for kind, share in shares.items()}
    return make_taxonomy(n_rows, **counts, n_noise=n_features - 10 - sum(counts.values()), random_state=seed)


def _peak_megabytes() -> float:
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _corner(part: Split) -> Split:
    rows = np.random.default_rng(0).permutation(len(part.X))[:_WARM_UP_ROWS]
    test_rows, columns = slice(_WARM_UP_TEST_ROWS), slice(_WARM_UP_COLUMNS)
    return Split(part.X[rows, columns], part.y[rows], part.X_test[test_rows, columns], part.y_test[test_rows])


def _measure(job: str, side: str, part: Split, channel: Connection) -> None:
    warnings.simplefilter("ignore")
    prepare = resolve(job, {}, "job").sides[side]
    try:
        prepare(_corner(part))()
        before = _peak_megabytes()
        call = prepare(part)
        times: list[float] = []
        channel.send(None)
        while sum(times) < _REPEAT_SECONDS and len(times) < _MAX_REPEATS:
            start = time.perf_counter()
            result = call()
            times.append(time.perf_counter() - start)
        megabytes = _peak_megabytes() - before
        channel.send({"status": "done", "seconds": min(times), "megabytes": megabytes, "result": result})
    except ModuleNotFoundError:
        channel.send({"status": "not installed"})
    except Exception as error:
        channel.send({"error": f"{type(error).__name__}: {error}"})
