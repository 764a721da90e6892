"""Takes cassettes in."""
