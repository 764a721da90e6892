"""From a strip's scan to curves, stops and events."""
