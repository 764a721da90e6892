"""The `arrs` command: the one place that wires services together."""
