"""Selecting before splitting: how many points it invents (Ambroise and McLachlan, 2002)."""
