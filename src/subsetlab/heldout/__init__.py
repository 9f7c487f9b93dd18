"""Score columns on rows that played no part in choosing them, and decide how many to keep.

It takes arrays alone, so that ``subsetlab select`` and the selectors that find their own size share one rule.
"""
