"""Run each docstring's example as a reader does who pastes it: with no names but those that it imports."""

import pytest


def pytest_runtest_setup(item: pytest.Item) -> None:
    if isinstance(item, pytest.DoctestItem):
        # doctest lends an example every name of its module, which hides a missing import.
        item.dtest.globs = {"__name__": "__main__"}
