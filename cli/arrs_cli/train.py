"""`arrs train`: teaches a centre's card reader the hands of its own drivers."""

import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arrs.errors import ArrsError, InputError, StaleError
from arrs_cli.admin.access import OneCentre, one_archive
from arrs_cli.terminal import complain, progress, say, user

if TYPE_CHECKING:
    from arrs.evidence.archive import Archive
    from arrs.v1.cassette_pb2 import Revision
    from arrs_card_ocr.model import Model
    from arrs_card_ocr.training.examples import Examples

# By the hash of its scan, so that a card is held out from every model, for ever.
HOLD_OUT_EVERY = 4
# About a dozen rows. With fewer, a model is better or worse by luck.
MIN_HELD_OUT_BOXES = 300
# More than fills what refitting keeps.
MAX_CASSETTES = 1000
FONT_WRITERS = 20


def train(
    centre: OneCentre = "",
    glyphs: Annotated[
        Path | None, typer.Option(help="The base data, as for `arrs card train`. A built-in font otherwise.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Compare, and promote nothing.")] = False,
    rollback: Annotated[bool, typer.Option("--rollback", help="Go back to the model before.")] = False,
) -> None:
    """Learn from validated cards. The new model is used only if it reads held-out cards better."""
    if rollback and (dry_run or glyphs):
        raise InputError("--rollback trains nothing", "Give it without --dry-run and --glyphs")
    archive = one_archive(centre)
    if rollback:
        _roll_back(archive)
    else:
        _learn(archive, glyphs, dry_run)


def _learn(archive: "Archive", glyphs: Path | None, dry_run: bool) -> None:
    from arrs_card_ocr.model import load_model
    from arrs_card_ocr.training.glyphs import read_glyph_files
    from arrs_card_ocr.training.learning import compare, refit
    from arrs_sim.handwriting import sample_glyphs

    base = (read_glyph_files(glyphs) if glyphs else {}) | {"font": sample_glyphs(FONT_WRITERS, 0)}
    started_from = _models(archive)[-1]
    current = load_model(archive.bundles.configuration(started_from).model)
    learning, held_out = _labelled(archive, current)
    say(f"{len(learning)} validated cards to learn from, and {len(held_out)} held out")
    if not learning or sum(map(len, held_out)) < MIN_HELD_OUT_BOXES:
        raise InputError(
            f"That is too few: comparing two models takes {MIN_HELD_OUT_BOXES} held-out boxes",
            "Validate about 50 missions' worth of cassettes first",
        )
    candidate = refit(current, learning, base)
    scores = compare(current, candidate, held_out)
    say(f"Of {scores.boxes} held-out boxes:")
    say(f"  the current model misreads {scores.current_errors} (surprise {scores.current_surprise:.4f})")
    say(f"  the new model misreads {scores.candidate_errors} (surprise {scores.candidate_surprise:.4f})")
    if not scores.better:
        say("The new model is not better, so the current one stays")
    elif dry_run:
        say("The new model is better. Nothing was changed")
    elif _models(archive)[-1] != started_from:
        raise StaleError("Someone changed this centre's model meanwhile", "Train again")
    else:
        version = _use(archive, candidate.to_bytes())
        say(f"The new model is promoted, as configuration {version}. To go back: arrs train --rollback")


def _roll_back(archive: "Archive") -> None:
    if len(models := _models(archive)) < 2:
        raise InputError(f"{archive.centre} has no earlier model", "See `arrs admin config list`")
    path = archive.bundles.configuration(models[-2]).model
    version = _use(archive, path.read_bytes() if path else None)
    which = f"The model of configuration {models[-2]}" if path else "The built-in model"
    say(f"{which} is back, as configuration {version}")


def _models(archive: "Archive") -> list[int]:
    """The configuration that brought each model that led to today's. One that was rolled back is left out."""
    from arrs.evidence.bundles import PARTS

    line: dict[str, int] = {}
    for version in range(1, archive.bundles.current() + 1):
        files = archive.bundles.get(version).files
        model = next((file.sha256 for file in files if file.name == PARTS["model"]), "built in")
        line.setdefault(model, version)
        while next(reversed(line)) != model:
            line.popitem()
    return list(line.values())


def _use(archive: "Archive", model: bytes | None) -> int:
    """The rest of the centre's configuration stays as it is now."""
    from arrs.evidence.bundles import PARTS
    from arrs.files import scratch
    from arrs_cli.configuring import push_configuration

    with scratch() as folder:
        shutil.copytree(archive.bundles.folder(archive.bundles.current()), folder, dirs_exist_ok=True)
        (path := folder / PARTS["model"]).unlink(missing_ok=True)
        if model:
            path.write_bytes(model)
        return push_configuration(archive, folder, f"{user()} (arrs train)")


def _validated(archive: "Archive") -> Iterator["Revision"]:
    """The latest first. A cassette that was reopened since, or whose card is purged, teaches nothing."""
    for cassette_id in dict.fromkeys(
        reversed([r.cassette_id for r in archive.ledger.after(0) if r.validated_by])
    ):
        if archive.has_names(cassette_id):
            revision = archive.revision(cassette_id)
            if revision.decision.validated_by and revision.cassette.cards:
                yield revision


def _labelled(archive: "Archive", model: "Model") -> tuple[list["Examples"], list["Examples"]]:
    """The boxes of the cards to learn from, oldest first, and of those held out."""
    from arrs.files import scratch
    from arrs.layout import load_layout
    from arrs_card_ocr.training.learning import label_card

    revisions = list(islice(_validated(archive), MAX_CASSETTES))
    learning: list[Examples] = []
    held_out: list[Examples] = []
    for revision in progress(reversed(revisions), len(revisions), "Labelling"):
        if (journey := archive.journey(revision)) is None:
            continue
        layout = load_layout(archive.bundles.configuration(revision.configuration).layout)
        cards = revision.cassette.cards
        try:
            with scratch() as folder:
                scans = archive.download_scans(revision.cassette_id, cards, folder)
                examples = label_card(scans, journey.card, layout, model)
        except ArrsError as error:
            if error.retryable:
                raise
            complain(error, revision.cassette_id)
            continue
        is_held_out = int(cards[0].sha256, 16) % HOLD_OUT_EVERY == 0
        (held_out if is_held_out else learning).append(examples)
    return learning, held_out
