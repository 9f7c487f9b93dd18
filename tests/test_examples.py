"""The docstrings' examples run as doctests. This checks that one cannot pass on its module's imports."""

import shutil
import subprocess
import sys

from subsetlab.study.project import Project

MODULE = '''
import math

def whole():
    """
    >>> import math
    >>> math.floor(1.5)
    1
    """

def lacks_its_import():
    """
    >>> math.floor(1.5)
    1
    """
'''


def test_an_example_without_its_import_fails(tmp_path):
    shutil.copy(Project.packaged().root / "conftest.py", tmp_path)
    (tmp_path / "examples.py").write_text(MODULE)
    line = [sys.executable, "-m", "pytest", "--doctest-modules", "examples.py"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 1 passed" in done.stdout
    assert "name 'math' is not defined" in done.stdout
