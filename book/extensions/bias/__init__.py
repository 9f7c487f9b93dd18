"""The first paper: three losses for a search over subsets, and their biases."""
