"""The wide benchmark: its leagues, the leaderboard and the page of methods."""
