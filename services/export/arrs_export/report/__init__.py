"""The report for a person: one self-contained HTML page."""
