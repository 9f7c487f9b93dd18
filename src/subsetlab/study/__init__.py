"""Study files and templates, and below them the rooms that run them, store the results and build the book."""
