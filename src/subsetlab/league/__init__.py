"""The leagues of the benchmark: their standings, intervals and figures."""
