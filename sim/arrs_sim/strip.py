"""Draws a run's strip and saves its scan. Writing a file never holds the whole image in memory."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyvips

from arrs.v1.strip_pb2 import Placement
from arrs_sim import blemishes, pens
from arrs_sim.damage import CLEAN, Damage
from arrs_sim.layers import Layer
from arrs_sim.run import Run
from arrs_sim.scanner import Pixels, Scanner

JPEG_MAX_SIDE = 65_500
TIFF_HEADER_BYTES = 8
# Blank paper before the traces and after them, beyond the longest offset of a pen.
BLANK_MM = (45, 80)
# Backing seen past a cut end.
PAST_THE_END_MM = 6


def _paper(run: Run, damage: Damage, seed: int) -> tuple[list[Layer], tuple[float, float]]:
    """What is on the paper, bottom layer first, and where it starts and ends."""
    # A generator for each part, so that switching one kind of damage leaves the ruling and traces alone.
    rngs = iter(np.random.default_rng([seed, 4]).spawn(7))
    before_mm, after_mm = next(rngs).uniform(*BLANK_MM, 2)
    span_mm = (-before_mm, run.length_mm + (0 if run.ran_out else after_mm))
    layers = [
        pens.ruling(run.profile, span_mm, damage, next(rngs)),
        *blemishes.stains(run.profile, span_mm, damage, next(rngs)),
        pens.traces(run, damage, next(rngs)),
        pens.pricks(run.profile, span_mm, damage, next(rngs)),
        *blemishes.marks(run.profile, span_mm, damage, next(rngs)),
        blemishes.holes(run.profile, span_mm, damage, next(rngs)),
    ]
    return layers, span_mm


def _scanner(run: Run, span_mm: tuple[float, float], damage: Damage, seed: int, piece: int = 0) -> Scanner:
    return Scanner(run.profile.width_mm, span_mm, damage, np.random.default_rng([seed, 5, piece]))


def draw_strip(run: Run, damage: Damage = CLEAN, *, seed: int = 0) -> tuple[Pixels, Placement]:
    """The whole scan in memory as RGB, before any compression, and where the paper lies in it."""
    layers, span_mm = _paper(run, damage, seed)
    scanner = _scanner(run, (span_mm[0], span_mm[1] + PAST_THE_END_MM * run.ran_out), damage, seed)
    image = np.hstack([tile for _, tile in scanner.tiles(layers, span_mm)])
    return np.ascontiguousarray(np.rot90(image, damage.quarter_turns)), scanner.placement()


def write_strip(path: Path, run: Run, damage: Damage = CLEAN, *, seed: int = 0) -> Placement:
    """Saves a .jpg, .png or tiled .tif, and returns where the paper lies in it."""
    layers, span_mm = _paper(run, damage, seed)
    scanner = _scanner(run, (span_mm[0], span_mm[1] + PAST_THE_END_MM * run.ran_out), damage, seed)
    _save(path, scanner, layers, span_mm, damage)
    return scanner.placement()


def write_pieces(
    folder: Path,
    run: Run,
    cuts_mm: Sequence[float],
    damage: Damage = CLEAN,
    *,
    seed: int = 0,
    overlap_mm: float = 0,
) -> list[Placement]:
    """Saves strip-1.jpg and on. The paper is cut straight across, or scanned again from `overlap_mm` back."""
    layers, span_mm = _paper(run, damage, seed)
    past_mm = 0 if overlap_mm else PAST_THE_END_MM
    placements = []
    for piece, (from_mm, to_mm) in enumerate(pairwise([span_mm[0], *cuts_mm, span_mm[1]])):
        from_mm = max(from_mm - overlap_mm, span_mm[0])
        scanner = _scanner(run, (from_mm - past_mm, to_mm + past_mm), damage, seed, piece)
        _save(folder / f"strip-{piece + 1}.jpg", scanner, layers, (from_mm, to_mm), damage)
        placements.append(scanner.placement())
        placements[-1].piece = piece
    return placements


def _save(
    path: Path, scanner: Scanner, layers: list[Layer], paper_mm: tuple[float, float], damage: Damage
) -> None:
    options: dict[str, dict[str, object]] = {
        ".jpg": {"Q": damage.jpeg_quality, "subsample_mode": "on"},
        ".png": {"compression": 1},
        ".tif": {"Q": damage.jpeg_quality, "compression": "jpeg", "tile": True},
    }
    if path.suffix == ".jpg" and scanner.columns > JPEG_MAX_SIDE:
        raise ValueError(f"a JPEG cannot be {scanner.columns} pixels long: save a .tif or .png")
    turns = damage.quarter_turns % 4
    width, height = (scanner.rows, scanner.columns) if turns % 2 else (scanner.columns, scanner.rows)
    with TemporaryDirectory(dir=path.parent) as folder:
        # Tiles are patched into a blank, uncompressed TIFF. libvips streams that, but maps a raw file whole.
        draft = Path(folder, "draft.tif")
        pyvips.Image.black(width, height, bands=3).copy(interpretation="srgb").tiffsave(
            str(draft), tile_height=8
        )
        with draft.open("r+b") as file:
            for first, tile in scanner.tiles(layers, paper_mm):
                along = scanner.columns - first - tile.shape[1] if turns in (1, 2) else first
                top, left = (along, 0) if turns % 2 else (0, along)
                turned = pyvips.Image.new_from_array(tile).rot(f"d{-90 * turns % 360}").numpy()
                for row, pixels in enumerate(turned, top):
                    file.seek(TIFF_HEADER_BYTES + 3 * (row * width + left))
                    file.write(pixels)
        pyvips.Image.tiffload(str(draft), access="sequential").write_to_file(
            str(path), **options[path.suffix]
        )
