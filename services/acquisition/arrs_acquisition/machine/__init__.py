"""The centre's side: the reading machine, the hot folder, and the spool between them and the service."""
