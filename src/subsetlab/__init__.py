"""Feature selectors, and the study that says which of them to trust."""

__version__ = "0.4.0"
