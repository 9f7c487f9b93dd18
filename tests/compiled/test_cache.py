"""numba's cache serves no code that has since been edited, whichever file it came from."""

import os
import shutil
import subprocess
import sys

from subsetlab.basics.sources import PACKAGE

FILES = {
    "outer.py": "from numba import njit\nfrom middle import term\n\n"
    "@njit(cache=True)\ndef total():\n    return term()\n",
    "middle.py": "from numba import njit\nimport inner\n\n"
    "@njit(cache=True)\ndef term():\n    return inner.TERM + 10\n",
    "inner.py": "TERM = 1\n",
    "unrelated.py": "TERM = 0\n",
}


def printed(folder, code):
    # Python's own cache misses an edit that keeps the file's size and second.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_users_kernel_is_compiled_again_only_after_an_edit_that_it_can_see(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    # Every template begins with this import.
    code = "import subsetlab.study.notebook, unrelated; from outer import total"
    code += "; print(total(), 'cached' if total.stats.cache_hits else 'compiled')"
    assert printed(tmp_path, code) == ["11", "compiled"]
    edit(tmp_path / "unrelated.py", "0", "5")
    assert printed(tmp_path, code) == ["11", "cached"]
    edit(tmp_path / "middle.py", "10", "20")
    assert printed(tmp_path, code) == ["21", "compiled"]
    edit(tmp_path / "inner.py", "1", "2")
    assert printed(tmp_path, code) == ["22", "compiled"]


def test_our_kernel_runs_an_edit_to_another_of_our_files(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "subsetlab", ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "caller.py").write_text(
        "from subsetlab.compiled.cache import kernel\nfrom subsetlab.compiled.lanes import padded\n\n"
        "@kernel\ndef width():\n    return padded(5, 4)\n"
    )
    code = "from subsetlab.caller import width; print(width())"
    assert printed(tmp_path, code) == ["8"]
    edit(copy / "compiled/lanes.py", "(count + multiple - 1)", "(count)")
    assert printed(tmp_path, code) == ["4"]
