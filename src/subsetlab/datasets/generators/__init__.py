"""Synthetic datasets, in which the relevant features are known."""
