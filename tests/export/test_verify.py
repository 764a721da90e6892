import shutil

import pytest
import typer
from typer.testing import CliRunner

from arrs_cli.verify import verify
from arrs_export.manifest import listed_files


@pytest.fixture
def places(dossier, export, tmp_path):
    """An export in a batch's folder, and its scans in theirs."""
    shutil.copytree(export(dossier), tmp_path / "out" / "k1")
    shutil.copytree(dossier.strips[0].path.parent, tmp_path / "scans" / dossier.label)
    return tmp_path / "out" / "k1", tmp_path / "scans" / dossier.label


def command(*arguments):
    app = typer.Typer()
    app.command()(verify)
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return result.exit_code, result.output


def test_an_untouched_export_is_intact(places):
    folder, scans = places
    assert "intact (6 files, scans not checked)" in command(folder)[1]
    (scans / "strip.jpg").rename(scans / "Bande.JPG")
    for arguments in ((folder, "--scans", scans), (folder.parent, "--scans", scans.parent)):
        code, output = command(*arguments)
        assert (code, "intact (6 files, 2 scans)" in output) == (0, True)


def test_every_changed_or_missing_file_is_named(places):
    folder, scans = places
    paths = [path for path in (*folder.rglob("*"), *scans.iterdir()) if path.is_file()]
    assert len(paths) == 9
    for path in paths:
        content = path.read_bytes()
        path.write_bytes(content + b" ")
        assert command(folder, "--scans", scans) == (1, f"{path}: changed\n")
        path.unlink()
        assert command(folder, "--scans", scans) == (1, f"{path}: missing\n")
        path.write_bytes(content)


def test_added_files_are_named(places):
    folder, scans = places
    added = (folder / "names" / "row-3.png", scans / "strip-2.jpg")
    for path in added:
        path.write_bytes(b"x")
    assert command(folder, "--scans", scans) == (1, "".join(f"{path}: added\n" for path in added))


def test_an_edited_manifest_is_found(places):
    manifest = places[0] / "manifest.json"
    assert listed_files(places[0]) > {"manifest.json", "names/row-1.png"}
    manifest.write_text(manifest.read_text().replace('"revision": 1', '"revision": 2'))
    assert command(places[0]) == (1, f"{manifest}: changed\n")
    assert listed_files(places[0]) == set()


def test_one_bad_folder_hides_no_other(places, tmp_path):
    (tmp_path / "out" / "k2").mkdir()
    code, output = command(tmp_path / "nowhere", tmp_path / "out")
    assert code == 1
    assert all(
        text in output for text in ("nowhere cannot be read", "k1: intact", "k2/manifest.json: missing")
    )
