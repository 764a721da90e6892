"""All that is known of one cassette as a ZIP file, for an inquiry. `arrs verify` checks it once unpacked."""

import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from arrs_review.history import history
from arrs_review.refusal import RefusalError
from arrs_review.standing import Standing


def write_dossier(standing: Standing, path: Path) -> None:
    """After a purge of names, it lacks the files that showed them."""
    archive, cassette_id = standing.archive, standing.revision.cassette_id
    if standing.result is None:
        raise RefusalError("not_read")
    shelf = archive.shelf(cassette_id)
    with zipfile.ZipFile(path, "w") as dossier:
        changes = {
            "format_version": 1,
            "cassette": cassette_id,
            "revisions": list(history(archive, cassette_id)),
        }
        dossier.writestr("history.json", json.dumps(changes, ensure_ascii=False, indent=1))
        for name, key in _files(standing):
            if archive.has_names(cassette_id) or shelf.exists(key):
                with dossier.open(name, "w", force_zip64=True) as file:
                    file.writelines(shelf.stream(key))


def _files(standing: Standing) -> Iterator[tuple[str, str]]:
    """Each one's name in the dossier and its key on the shelf."""
    for file in standing.result.files if standing.result else ():
        yield f"export/{file.name}", standing.archive.export_key(file)
    cassette = standing.revision.cassette
    for number, scan in enumerate([*cassette.strips, *cassette.cards], 1):
        harmless = re.sub(r"[^\w.-]", "_", scan.name)[-60:]
        yield f"scans/{number}-{harmless}", f"scans/{scan.sha256}"
