"""The blends of trees, a linear model and neighbours, and their stages."""
