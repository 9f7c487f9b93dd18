"""Choose columns of your own table, check the choice, and report on it."""

from subsetlab.select.check import Check
from subsetlab.select.page import report_page
from subsetlab.select.selector import TableSelector
from subsetlab.select.settings import load_table

__all__ = ["Check", "TableSelector", "load_table", "report_page"]
