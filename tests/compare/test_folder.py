"""Two commands that are given the same folder."""

import subprocess
import sys

from subsetlab.cli import main

#: An entrant that holds its command up, from the moment that it is imported.
WAITING = """
import sys

print("started", flush=True)
sys.stdin.read()
"""


def test_a_folder_is_refused_while_a_command_works_in_it_and_is_free_once_that_is_killed(folder, capsys):
    (folder / "waiting.py").write_text(WAITING)
    first = [sys.executable, "-m", "subsetlab.cli", "compare", "waiting:Method", "--out", "out"]
    second = ["compare", "entrant:Spread", "--only", "wine", "--out", str(folder / "out")]
    with subprocess.Popen(first, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "started\n"
        assert main(second) == 1
        assert "Another command is writing in" in capsys.readouterr().err
        assert not list(folder.glob("out/[!.]*"))
        process.kill()
    assert main(second) == 0
    assert (folder / "out" / "report.html").is_file()
