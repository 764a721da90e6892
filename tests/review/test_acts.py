"""What a checker does to a cassette, through the screen's own calls."""

import io
import json
import zipfile

import pytest
from prometheus_client import REGISTRY

from arrs.errors import InputError, StaleError, UnavailableError
from arrs.evidence.outcomes import standing
from arrs.v1.result_pb2 import STATE_CLOSED, STATE_DONE
from arrs_export.manifest import verify
from tests.review.depot import BRAKING, readings
from tests.review.visitor import Checker, field

UNSURE_TRAIN = [(1, "train")]


def test_a_correction_reaches_the_aida_file_with_who_and_when_and_the_reading_is_kept(depot, checker):
    cassette = depot.settled(*readings(unsure=UNSURE_TRAIN))
    assert checker.refusal(cassette, "validate") == "items_open"
    assert checker.refusal(cassette, "validate", field(1, "train", "MA777")) == "not_read"
    forged = {"author": "someone else", "field": field(1, "train", "MA777")["field"] | {"was": "MA777"}}
    assert checker.act(cassette, "correct", forged).state == "unsure"
    now = checker.validate(cassette)
    assert (now.result.state, now.result.validated_by) == (STATE_DONE, "Camille")
    assert "MA777" in depot.exported(cassette)
    assert depot.archive.card(now.revision).rows[0].train.text == "60121"
    [edit] = checker.get(checker.at(cassette, "history")).json()[1]["made"]
    assert (edit["author"], edit["field"]["was"], "time" in edit) == ("Camille", "60121", True)
    labels = {"centre": depot.name, "field": "train", "strip_type": "flaman-180"}
    assert REGISTRY.get_sample_value("arrs_corrections_total", labels) == 1


def test_nothing_is_validated_or_edited_before_the_pipeline_has_read_the_last_edit(depot, checker):
    cassette = depot.settled(*readings())
    checker.ask(cassette, "correct", field(1, "train", "777")).raise_for_status()
    assert checker.refusal(cassette, "validate") == "not_read"
    assert checker.refusal(cassette, "correct", field(1, "train", "888")) == "not_read"


def test_a_finding_that_an_edit_raises_must_be_judged_before_validating(depot, checker):
    cassette = depot.settled(*readings())
    checker.act(cassette, "correct", {"curve": {"pen": "speed", "mm": [25, 35], "values": [178, 178]}})
    assert "overspeed" in [item["reason"] for item in checker.open_items(cassette)]
    assert checker.refusal(cassette, "validate") == "items_open"


def test_a_verdict_needs_no_second_reading_and_goes_into_the_report(depot, checker):
    cassette = depot.settled(*readings(BRAKING))
    [item] = checker.open_items(cassette)
    assert checker.refusal(cassette, "validate", {"verdict": {"key": item["key"]}}) == "no_comment"
    now = checker.act(cassette, "validate", {"verdict": {"key": item["key"], "comment": "brake\ntest <b>"}})
    assert [result.state for result in now.ends] == [STATE_DONE, STATE_DONE]
    assert "brake test &lt;b&gt;" in depot.exported(cassette, "report.html")


def test_a_stale_edit_is_refused(depot, checker):
    cassette = depot.settled(*readings())
    checker.act(cassette, "correct", field(1, "train", "111"))
    assert checker.refusal(cassette, "correct", field(1, "train", "222"), revision=1) == "stale"


def test_undo_goes_back_one_act_at_a_time_and_is_on_record(depot, checker):
    cassette = depot.settled(*readings())
    for text in ("111", "222"):
        checker.act(cassette, "correct", field(1, "train", text))
    checker.act(cassette, "close", how="by_hand", comment="torn")
    undone = [checker.act(cassette, "undo") for _ in range(3)]
    assert [now.journey.card.rows[0].train.text for now in undone] == ["222", "111", "60121"]
    assert undone[-1].state == "unsure"
    assert checker.refusal(cassette, "undo") == "nothing_to_undo"
    assert checker.get(checker.at(cassette, "history")).json()[-1]["dropped"][0]["field"]["text"] == "111"


def test_rows_can_be_typed_for_a_strip_that_came_alone(depot, checker):
    strip, card = readings(BRAKING)
    cassette = depot.settled(strip, None)
    assert checker.refusal(cassette, "validate") == "no_journey"
    names = ("date", "train", "origin", "departure", "destination", "arrival")
    texts = [field(1, name, getattr(card.rows[0], name).text) for name in names]
    checker.act(cassette, "correct", {"row": {"row": 1}}, *texts, field(0, "engine", "990001"))
    [mission] = checker.validate(cassette).result.missions
    assert (mission.train, mission.departure[:10]) == ("MA412", "2022-11-03")


def test_stops_events_and_stations_are_read_again_by_fusion(depot, checker):
    cassette = depot.settled(*readings())
    edits = [{"stop": {"from_mm": 58, "to_mm": 58}}, {"event": {"kind": "emergency_brake", "mm": 57}}]
    assert [f.kind for f in checker.act(cassette, "correct", *edits).journey.findings] == ["emergency_brake"]
    now = checker.act(cassette, "correct", {"pin": {"row": 1, "station": "ORM", "mm": 58.2}})
    assert now.journey.missions[0].calls[-1].mm == 58


def test_edits_that_cannot_be_made_are_refused_whole(depot, checker):
    cassette = depot.settled(*readings())
    refusals = [
        ("field", field(1, "date", "310222")),
        ("field", field(1, "arrival", "2460")),
        ("field", field(1, "train", "４２１１")),
        ("field", field(0, "engine", "123456\n")),
        ("no_target", field(9, "train", "4211")),
        ("no_target", field(1, "driver", "X")),
        ("row_taken", {"row": {"row": 1}}),
        ("no_target", {"strip_type": "papyrus"}),
        ("no_target", {"stop": {"was_mm": 33}}),
        ("off_strip", {"stop": {"from_mm": "NaN"}}),
        ("stop", {"stop": {"from_mm": 30, "to_mm": 20}}),
        ("no_target", {"event": {"kind": "whistle", "mm": 5}}),
        ("off_strip", {"event": {"kind": "vacma", "mm": 9e9}}),
        ("curve", {"curve": {"pen": "speed", "mm": [9, 8], "values": [1, 1]}}),
        ("curve", {"curve": {"pen": "speed", "mm": [8, 9], "values": [1, 900]}}),
        ("no_target", {"pin": {"row": 1, "station": "ORM", "mm": 33}}),
        ("no_target", {"acceptance": {"key": "1.train"}}),
        ("no_target", {"swapped_with": cassette}),
        ("no_target", {}),
        ("malformed", {"colour": "red"}),
    ]
    told = [checker.refusal(cassette, "correct", field(2, "train", "999"), edit) for _, edit in refusals]
    assert told == [word for word, _ in refusals]


@pytest.mark.parametrize(
    ("how", "state", "reason"),
    [
        ("by_hand", "closed", "checked by hand"),
        ("rescan_strip", "rescan", "sent back for a rescan of the strip"),
    ],
)
def test_a_failed_cassette_is_set_aside_and_the_comment_stays_out_of_the_stream(
    depot, checker, how, state, reason
):
    cassette = depot.failed(InputError("The strip is blank", "Scan it again"))
    assert checker.view(cassette)["failure"] == "The strip is blank. Scan it again."
    assert checker.refusal(cassette, "validate") == "not_read"
    now = checker.act(cassette, "close", how=how, comment="ask Dupont")
    assert (now.state, now.result.state, now.result.reason) == (state, STATE_CLOSED, reason)
    assert checker.get(checker.at(cassette, "history")).json()[-1]["made"][0]["comment"] == "ask Dupont"


def test_a_suspected_duplicate_is_found_distinct_or_closed(depot, checker):
    first, second, third = (depot.settled(*readings(engine="550001"), label=f"B{n}") for n in range(3))
    assert checker.view(second)["duplicates"][first]["label"] == "B0"
    assert checker.refusal(second, "validate") == "items_open"
    assert checker.act(second, "validate", {"distinct_from": first}).result.state == STATE_DONE
    assert checker.act(third, "close", how="duplicate").state == "closed"


def test_swapped_cards_take_their_corrections_with_them_and_can_be_swapped_back(depot, checker):
    (strip, card), (other_strip, other_card) = readings(), readings(BRAKING)
    one, other = depot.settled(strip, other_card), depot.settled(other_strip, card)
    checker.act(one, "correct", field(1, "train", "MA999"))
    checker.act(one, "swap", other=other)
    assert [m.train for m in checker.validate(one).result.missions] == ["60121", "60122"]
    assert [m.train for m in depot.now(other).result.missions] == ["MA999"]
    [scan] = depot.now(one).revision.cassette.cards
    assert depot.archive.shelf(one).get(f"scans/{scan.sha256}") == f"cards of {other}".encode()
    checker.act(other, "undo")
    assert [m.train for m in depot.now(one).result.missions] == ["MA999"]
    assert checker.refusal(one, "swap", other=one) == "swap"


@pytest.mark.parametrize(("fault", "told"), [(StaleError, "stale"), (UnavailableError, "unavailable")])
def test_a_swap_that_is_cut_short_loses_no_card(depot, app, checker, monkeypatch, fault, told):
    one, other = depot.settled(*readings()), depot.settled(*readings())
    bus, submit = app.state.screen.bus, app.state.screen.bus.submit

    def failing(archive, draft):
        if draft.cassette_id == other:
            raise fault("No", "Try again")
        submit(archive, draft)

    monkeypatch.setattr(bus, "submit", failing)
    assert checker.ask(one, "swap", other=other).json()["refusal"] == told
    if fault is UnavailableError:  # Nothing could be written, so it is for the checker to undo.
        checker.act(one, "undo")
    assert depot.archive.revision(one, 3).cassette == depot.archive.revision(one, 1).cassette


def test_a_validated_journey_stands_until_its_correction_is_validated(depot, checker):
    cassette = depot.settled(*readings())
    validated = checker.validate(cassette).revision.number
    now = checker.act(cassette, "correct", field(1, "train", "111"))
    assert [result.revision for result in standing(now.history) if result.state == STATE_DONE] == [validated]
    assert checker.validate(cassette).result.supersedes == validated


def test_the_dossier_holds_the_scans_the_export_and_the_history_and_verifies(app, depot, checker, tmp_path):
    cassette = depot.settled(*readings(BRAKING), label="../B 12")
    checker.validate(cassette)
    answer = Checker(app, depot, "Claude", ["head"]).get(checker.at(cassette, "dossier"))
    zipfile.ZipFile(io.BytesIO(answer.content)).extractall(tmp_path)
    checked = verify(tmp_path / "export", tmp_path / "scans")
    assert (checked.differences, checked.scans) == ([], 2)
    assert json.loads((tmp_path / "history.json").read_text())["revisions"][-1]["author"] == "Camille"
