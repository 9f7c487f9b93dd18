"""What makes this topic's stored numbers."""
