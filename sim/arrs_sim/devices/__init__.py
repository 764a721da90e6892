"""A reading machine with no hardware: a transport on a pty, pylon's camera emulator, and a card feeder."""
