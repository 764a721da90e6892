"""From a journey to the files that people and AIDA take."""
