"""Execute runs on Dask workers that share no folder with the client."""

import json
import tempfile
from collections.abc import Generator
from functools import cache
from pathlib import Path
from typing import Any

from subsetlab.datasets import CATALOGUE, fetch_dataset
from subsetlab.datasets.formats.arff import label_file
from subsetlab.study.project import Project
from subsetlab.study.run.execute import Execution, execute
from subsetlab.study.run.kernels import Launcher
from subsetlab.study.store import fingerprints
from subsetlab.study.studies import Run


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise ValueError(
            "--scheduler needs Dask. In the checkout, run: pip install -e '.[cluster]'"
        ) from error
    try:
        return Client(address, timeout=4, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OSError(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from error


def execute_on(
    client: Any, project: Project, runs: list[Run]
) -> Generator[tuple[Run, Execution], None, None]:
    """Yield each run with its outcome. Dask gives a lost worker's runs to another."""
    import dask
    from distributed import as_completed

    # A task, not scattered data: the scheduler can make it again after its worker is lost.
    send = cache(lambda path: client.submit(bytes, path.read_bytes()))
    code: dict[str, Path] = {}
    for folder in reversed(project.import_folders):  # of two modules with one name, the first folder's wins
        # `subsetlab compare` takes the rivals from a folder outside the project.
        place = (
            folder.relative_to(project.root)
            if folder.is_relative_to(project.root)
            else Path("book/extensions")
        )
        code |= {(place / path.relative_to(folder)).as_posix(): path for path in _modules(folder)}
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}):
        futures = {}
        for run in runs:
            parameters, data = dict(run.parameters), []
            try:
                if path := fingerprints.data_file(project, run):
                    data = [path, *filter(None, [label_file(path)])]
                    parameters["dataset"] = f"data/{path.name}"
                elif parameters.get("dataset") in CATALOGUE:  # compute nodes often have no network
                    data = fetch_dataset(parameters["dataset"])
            except (OSError, ValueError) as error:
                yield run, Execution(error=str(error))
                continue
            files = {name: send(path) for name, path in code.items()}
            # These include modules in folders without __init__.py.
            for name in fingerprints.imported_files(project, run):
                if (project.root / name).is_file():
                    files[name] = send(project.root / name)
            files |= {f"data/{path.name}": send(path) for path in data}
            files["template.ipynb"] = send(run.template.path)
            futures[client.submit(_unpack_and_execute, files, json.dumps(parameters), pure=False)] = run
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:  # such as a run that killed every worker it was given to
                outcome = Execution(error=f"{type(error).__name__}: {error}")
            yield futures.pop(future), outcome


def _modules(folder: Path) -> list[Path]:
    packages = [marker.parent for marker in folder.glob("*/__init__.py")]
    return [*folder.glob("*.py"), *(path for package in packages for path in package.rglob("*.py"))]


def _unpack_and_execute(files: dict[str, bytes], parameters: str) -> Execution:
    with tempfile.TemporaryDirectory(prefix="subsetlab-") as scratch:
        root = Path(scratch)
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        data = {"SUBSETLAB_DATA": str(root / "data")}
        return execute(root / "template.ipynb", json.loads(parameters), root, data, _worker_launcher())


@cache
def _worker_launcher() -> Launcher:
    """One for each worker process, which it ends with."""
    return Launcher()
