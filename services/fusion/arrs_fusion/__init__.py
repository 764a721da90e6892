"""From strip, card and rail reference to missions and findings."""
