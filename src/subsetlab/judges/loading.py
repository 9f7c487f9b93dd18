"""Import LightGBM, which needs a system library that pip does not install."""

from typing import Any


def import_lightgbm() -> Any:
    """The module ``lightgbm``. If it cannot load OpenMP, an ``ImportError`` says how to install that."""
    try:
        import lightgbm
    except OSError as error:
        raise ImportError(
            "LightGBM cannot load. It needs the OpenMP library: run `brew install libomp` on a Mac, "
            f"or `apt install libgomp1` on Debian or Ubuntu. The loader said: {error}"
        ) from error
    return lightgbm
