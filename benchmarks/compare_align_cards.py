"""Learns from cards that were only typed up, with mistakes, and reads other cards by the same unseen writers.

python -m benchmarks.compare_align_cards GLYPHS REFERENCE
"""

import argparse
import random
import tempfile
from pathlib import Path

import cv2

from arrs.configuration import Configuration
from arrs.journeys import ROW_FIELDS
from arrs.pages import read_page
from arrs.rail import load_reference
from arrs_card_ocr.alphabet import DIGITS, LETTERS
from arrs_card_ocr.reader import CardReader
from arrs_card_ocr.register import find_sides
from arrs_card_ocr.training.alignment.cards import RowAligner, believed, examples, spelt
from arrs_card_ocr.training.alignment.typed_rows import read_typed_rows
from arrs_card_ocr.training.glyphs import read_glyph_files
from arrs_card_ocr.training.learning import compare, refit
from benchmarks import card_writers
from benchmarks.compare_writers import check, save

MISTYPED_FIELDS, MISSING_ROWS, EXTRA_ROWS = 0.05, 0.05, 0.05


def mistype(text, dice):
    """One wrong character, or two swapped."""
    at = dice.randrange(len(text) - 1)
    if dice.random() < 0.3:
        return text[:at] + text[at + 1] + text[at] + text[at + 2 :]
    return text[:at] + dice.choice(DIGITS if text[at] in DIGITS else LETTERS) + text[at + 1 :]


def type_up(cards, path):
    """One table for all the cards, as a French spreadsheet saves it. An extra row is a row on another day."""
    dice, lines = random.Random(0), ["Relevé des fiches", "Date;Train;De;Départ;À;Arrivée"]
    for _, texts in cards:
        for row in range(1, card_writers.ROWS + 1):
            cells = [texts[row, name] for name in ROW_FIELDS]
            day, train, origin, departure, destination, arrival = (
                mistype(cell, dice) if dice.random() < MISTYPED_FIELDS else cell for cell in cells
            )
            rest = f"{train};{origin};{departure[:2]}h{departure[2:]};{destination};{int(arrival)}"
            lines += [f"{day[:2]}/{day[2:4]}/20{day[4:]};{rest}"] * (dice.random() >= MISSING_ROWS)
            lines += [f"01/06/2021;{rest}"] * (dice.random() < EXTRA_ROWS)
    path.write_text("\r\n".join(lines), "cp1252")
    return path


def align(reader, cards, table):
    """Prints how true the labels are, and gives the labelled boxes."""
    aligner = RowAligner(read_typed_rows(table, reader.layout).rows, reader.model)
    found = [
        (field, texts.get((field.cut.slot.row, field.cut.slot.name), ""))
        for scans, texts in cards
        for scan in scans
        for side in find_sides(read_page(scan, 0), reader.layout)
        for field in aligner.align(side)[1]
    ]
    kept = [pair for pair, sound in zip(found, believed([field for field, _ in found]), strict=True) if sound]
    print(f"{len(cards) * card_writers.ROWS * len(ROW_FIELDS)} fields are written")
    for title, pairs in (("matched", found), ("kept", kept)):
        print(
            f"  {len(pairs)} {title}, of which {sum(spelt(f.labels) != true for f, true in pairs)} mistyped"
        )
    return [examples(field) for field, _ in kept]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glyphs", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--digits-from", default="swiss_numbers", help="the glyph file whose writers to take")
    parser.add_argument("--cards", type=int, default=24, help="to learn from, and as many to measure on")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    files, reference = read_glyph_files(args.glyphs), load_reference(args.reference)
    hands, reader = card_writers.writers(files, args.digits_from), CardReader(Configuration(args.reference))
    with tempfile.TemporaryDirectory() as scratch:
        lessons, tests = (
            save(
                card_writers.cards(
                    [hand.half(half) for hand in hands], reference, range(half, 2 * args.cards, 2)
                ),
                Path(scratch, str(half)),
            )
            for half in (0, 1)
        )
        learnt = refit(
            reader.model, align(reader, lessons, type_up(lessons, Path(scratch, "rows.csv"))), files
        )
        print(compare(reader.model, learnt, check(reader, tests, "other cards, before learning")))
        reader.model = learnt
        check(reader, tests, "other cards, after learning")


if __name__ == "__main__":
    main()
