"""Keep the start of our own processes short."""

import gc
import sys


def shorten_imports() -> None:
    """Call this first in a process that is ours alone."""
    gc.set_threshold(50_000)  # collecting garbage less often saves a fifth of the time of imports
    # JupyterLab installs this parser of web addresses, and nbformat then spends seconds importing it for
    # a check that notebooks never need. A None makes the import fail, which jsonschema allows for.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
