"""The manual's line for a slim install is enough, and the library imports nothing that the line leaves out."""

import configparser
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import grimp
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from scipy.io import savemat

from subsetlab.basics.sources import PACKAGE
from subsetlab.flags import parser
from subsetlab.select.tasks import MODELS
from subsetlab.study.project import Project

PROJECT = Project.packaged()
MANUAL = (PROJECT.book / "manual" / "reproduce.md").read_text("utf-8")
(LINE,) = [line for line in MANUAL.splitlines() if line.startswith("pip install") and "--no-deps" in line]
CONTRACTS = configparser.ConfigParser()
CONTRACTS.read(PROJECT.root / ".importlinter")
LIBRARY = CONTRACTS["importlinter:contract:wall"]["source_modules"].split()
#: The modules behind what the manual lists as needing more than the line.
NEED_MORE = {
    "subsetlab.datasets.catalogue",
    "subsetlab.datasets.download",
    "subsetlab.datasets.images",
    "subsetlab.judges.loading",
}
#: These come with scikit-learn and numba, which set their versions.
BROUGHT_ALONG = {"joblib", "threadpoolctl", "llvmlite"}


def requirements_of(command):
    return [Requirement(word) for word in shlex.split(command.removeprefix("pip install"))]


def names_of(requirements):
    return {canonicalize_name(requirement.name) for requirement in requirements}


SLIM = requirements_of(LINE.split(" && ")[0])
OPTIONAL = requirements_of(" ".join(re.findall(r"\| `pip install ([^`-][^`]*)` \|", MANUAL)))


def with_their_requirements(names):
    found, waiting = set(), set(names)
    while waiting:
        name = waiting.pop()
        found.add(name)
        required = map(Requirement, metadata.requires(name) or [])
        waiting |= names_of(one for one in required if not one.marker or one.marker.evaluate({"extra": ""}))
        waiting -= found
    return found


@pytest.fixture(scope="module")
def slim(tmp_path_factory):
    """Run Python in a new environment, which has links to the line's distributions and their requirements alone."""
    folder = tmp_path_factory.mktemp("slim")
    venv.create(folder / "venv", symlinks=True)
    paths = sysconfig.get_paths("venv", vars={"base": folder / "venv"})
    entries = {PACKAGE.name: PACKAGE}
    for name in with_their_requirements(names_of(SLIM)):
        distribution = metadata.distribution(name)
        for entry in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            entries[entry] = distribution.locate_file(entry)
    for entry, source in entries.items():
        Path(paths["purelib"], entry).symlink_to(source)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*arguments):
        line = [Path(paths["scripts"], "python"), *map(str, arguments)]
        return subprocess.run(line, cwd=folder, env=environment, capture_output=True, text=True)

    assert "No module named 'nbformat'" in run("-c", "import nbformat").stderr
    return run


def test_the_line_has_the_bounds_of_the_package():
    declared = tomllib.loads((PROJECT.root / "pyproject.toml").read_text())["project"]["dependencies"]
    assert {*SLIM, *OPTIONAL} <= set(map(Requirement, declared))
    assert LINE.split(" && ")[1:] == ["pip install --no-deps ."]


def test_the_library_imports_just_what_the_manual_names():
    """Imports inside functions count too, which no run could be sure to reach."""
    graph = grimp.build_graph("subsetlab", include_external_packages=True, cache_dir=None)
    modules = {module for module in graph.modules if ".".join(module.split(".")[:2]) in LIBRARY}
    providers = metadata.packages_distributions()

    def distributions(importers):
        imported = {name for module in importers for name in graph.find_modules_directly_imported_by(module)}
        outside = {name.partition(".")[0] for name in imported} - {"subsetlab", *sys.stdlib_module_names}
        return {canonicalize_name(providers.get(name, [name])[0]) for name in outside}

    needed = distributions(modules - NEED_MORE)
    assert needed == names_of(SLIM) | BROUGHT_ALONG
    assert distributions(NEED_MORE) - needed == names_of(OPTIONAL)


def test_every_selector_fits(slim):
    program = """
from subsetlab.datasets import load
from subsetlab.objectives import OBJECTIVES
from subsetlab.select import TableSelector
from subsetlab.selectors import SELECTORS, Discoveries, ParetoSelector

wine = load("wine")
selectors = [kind() for kind in SELECTORS.values()] + [Discoveries(), TableSelector(2)]
selectors += [ParetoSelector(name, evaluations=3) for name in OBJECTIVES]
selectors += [ParetoSelector(algorithm=name, population=4, evaluations=12) for name in ("sms-emoa", "nsga2")]
for selector in selectors:
    assert selector.fit_transform(wine.X[::2, :6], wine.y[::2]).shape[1], selector
"""
    done = slim("-c", program)
    assert done.returncode == 0, done.stderr


def write_formats(frame, folder):
    """Nothing here can write xls or sas7bdat, which the readers of ods and sav read too."""
    rows = frame.to_csv(index=False, header=False)
    frame.to_csv(folder / "table.csv", index=False)
    frame.to_csv(folder / "table.zip", index=False, compression={"method": "zip", "archive_name": "t.csv"})
    frame.to_excel(folder / "table.xlsx", index=False)
    frame.to_parquet(folder / "table.parquet")
    pyreadstat.write_sav(frame, folder / "table.sav")
    pyreadstat.write_dta(frame, folder / "table.dta")
    arrays = {"X": frame.drop(columns="y").to_numpy(), "y": frame["y"].to_numpy()}
    savemat(folder / "table.mat", arrays)
    np.savez(folder / "table.npz", **arrays)
    attributes = "".join(f"@attribute {name} numeric\n" for name in frame)
    (folder / "table.arff").write_text(f"@relation table\n{attributes}@data\n{rows}")

    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = ["".join(map(cell.format, line.split(","))) for line in frame.to_csv(index=False).splitlines()]
    sheet = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    with zipfile.ZipFile(folder / "table.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="one">{sheet}</table:table>')
    return sorted(folder.glob("table.*"))


def run_commands(slim, commands):
    """In one process, as each start takes seconds."""
    lines = [list(map(str, command)) for command in commands]
    return slim("-c", f"from subsetlab.cli import main\nprint([main(line) for line in {lines!r}])")


def test_select_apply_and_validate_work_with_every_model_and_format(slim, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)).round(3)).add_prefix("x")
    frame["y"] = (frame["x1"] > 0).astype(int)
    files = write_formats(frame, tmp_path)
    select = ["select", tmp_path / "table.csv", "--target", "y", "--features", "1", "--out"]
    commands = [[*select, tmp_path / "report"]]
    commands += [[*select, tmp_path / model, "--model", model, "--no-report"] for model in MODELS]
    commands += [["apply", tmp_path / "report", file, "--out", f"{file}-reduced"] for file in files]
    frame.assign(x1=frame["x1"] + 0.0005).to_csv(tmp_path / "second.csv", index=False)
    commands += [["validate", tmp_path / "report", tmp_path / "second.csv", "--out", tmp_path / "validation"]]

    done = run_commands(slim, commands)
    assert done.stdout.endswith(f"{[0] * len(commands)}\n"), done.stderr
    assert "x1" in (tmp_path / "report" / "report.html").read_text("utf-8")
    for file in files:
        pd.testing.assert_frame_equal(pd.read_csv(f"{file}-reduced"), frame[["x1", "y"]], check_dtype=False)


def test_every_other_command_says_what_to_install(slim):
    (commands,) = [action.choices for action in parser()._actions if action.dest == "command"]
    arguments = {"run": ["bias"], "init": ["mine"], "compare": ["jmi"]}
    lines = [
        [name, *arguments.get(name, [])] for name in commands if name not in ("select", "apply", "validate")
    ]
    done = run_commands(slim, lines)
    assert done.stdout == f"{[1] * len(lines)}\n", done.stderr
    for (name, *_), message in zip(lines, done.stderr.splitlines(), strict=True):
        assert f"`subsetlab {name}` needs the full install" in message and "pip install ." in message
