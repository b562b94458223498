"""A standing leaderboard: who is on it, how it came to be, and the gate for any two of its systems."""
