"""What makes the stored numbers on known columns, and on a second table."""
