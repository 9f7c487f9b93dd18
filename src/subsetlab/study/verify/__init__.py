"""Whether the published numbers are those that this code makes."""
