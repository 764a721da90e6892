"""From a card's scans to fields with their alternatives."""
