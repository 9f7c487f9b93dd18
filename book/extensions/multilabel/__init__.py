"""The third paper: a Lasso with fuzzy mutual information, for data with several labels a row."""
