"""Evidence from git: who wrote some lines, what has changed, and the commits that tools find."""
