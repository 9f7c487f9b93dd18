"""What reads this topic's stored numbers."""
