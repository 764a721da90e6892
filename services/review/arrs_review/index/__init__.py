"""The queue, the search and the figures: a database that can be refilled from the store at any time."""
