"""What runs leave on disk: their folders, their fingerprints, and reading and comparing their tables."""
