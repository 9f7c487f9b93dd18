"""``subsetlab compare``: enter methods in the benchmark, and write the experiments section of a paper about them."""
