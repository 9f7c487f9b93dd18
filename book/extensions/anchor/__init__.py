"""Beside SelectArena: how far two benchmarks agree on the order of the selectors that they share."""
