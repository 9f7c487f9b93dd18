"""What the commands write: files that appear whole, in which a user's text stays text."""
