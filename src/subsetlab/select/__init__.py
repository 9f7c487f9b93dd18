"""Choose columns of your own table, check the choice, and report on it."""

from subsetlab.select.check import Check
from subsetlab.select.model.formula import Formula
from subsetlab.select.page import report_page
from subsetlab.select.selector import TableSelector
from subsetlab.select.settings import load_table
from subsetlab.select.validation import Validation

__all__ = ["Check", "Formula", "TableSelector", "Validation", "load_table", "report_page"]
