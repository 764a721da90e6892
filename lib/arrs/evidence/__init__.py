"""The evidence store: the record of truth, from which the broker and every index can be rebuilt."""
