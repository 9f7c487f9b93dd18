"""Published methods for many labels, and the information measures that they share with ``lasso_fmi``."""
