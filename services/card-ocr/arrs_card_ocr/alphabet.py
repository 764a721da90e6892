"""What a box can hold, in the order of the recogniser's outputs."""

import string
from enum import IntEnum

DIGITS = string.digits
LETTERS = string.ascii_uppercase
BLANK = " "
ALPHABET = DIGITS + LETTERS + BLANK
INDEX = {character: index for index, character in enumerate(ALPHABET)}


class Condition(IntEnum):
    CLEAN = 0
    SPOILT = 1
    """Overwritten, scribbled over or blotted."""
    STRUCK = 2
    """Crossed by a line that runs on past the box."""
