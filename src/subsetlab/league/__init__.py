"""The leagues of the benchmark: their standings and figures, and ``subsetlab compare``, which enters a method."""
