"""Stands in for `scanimage --batch`, since SANE's own test scanner cannot show a given page.

Its device is a tray: a folder whose JPEG files are the sides of the stack, in the order of their names.
"""

import argparse
import shutil
import sys
from pathlib import Path

SANE_STATUS_JAMMED = 6


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--device-name", type=Path)
    parser.add_argument("--batch")
    parser.add_argument("--jam", type=int, help="The sheet that jams, from 1.")
    parser.add_argument("--double-feed", type=int, help="The sheet that drags the next along, unnoticed.")
    options, _ = parser.parse_known_args()
    sides = sorted(options.device_name.glob("*.jpg"))
    if options.double_feed:
        del sides[2 * options.double_feed - 1 : 2 * options.double_feed + 1]
    for index, side in enumerate(sides):
        if index // 2 + 1 == options.jam:
            print("scanimage: sane_read: Document feeder jammed", file=sys.stderr)
            return SANE_STATUS_JAMMED
        shutil.copyfile(side, options.batch % (index + 1))
    return 0


if __name__ == "__main__":
    sys.exit(main())
