"""Makes and improves recognisers. Reading imports nothing from here."""
