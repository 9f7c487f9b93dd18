"""Published selectors without labels, which work from each row's nearest neighbours."""
