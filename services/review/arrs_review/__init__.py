"""The checkers' screen: what is unsure or dangerous, and nothing else."""
