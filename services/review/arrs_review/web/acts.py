"""What a checker's page asks for: the next cassette, keeping it, and each act on it."""

from typing import Annotated, Any

from fastapi import APIRouter, Body
from google.protobuf.json_format import ParseDict, ParseError
from pydantic import BaseModel, Field

from arrs.serving.logs import log
from arrs.v1.cassette_pb2 import Revision
from arrs.v1.corrections_pb2 import Edit
from arrs_review.actions import Desk, swapped_with
from arrs_review.refusal import RefusalError
from arrs_review.web.visit import ID_PATTERN, CassetteId, Checker, Visit

router = APIRouter(prefix="/centres/{centre}")
# Above every field of six full cards, with a doubt and a finding beside each.
MAX_EDITS = 2000
MAX_SKIPPED = 500
Id = Annotated[str, Field(pattern=ID_PATTERN)]


class Act(BaseModel):
    revision: int
    """The one that the checker was looking at."""
    edits: list[dict[str, Any]] = Field(default=[], max_length=MAX_EDITS)
    """`Edit` messages as JSON."""

    def parsed(self) -> list[Edit]:
        try:
            return [ParseDict(edit, Edit()) for edit in self.edits]
        except ParseError as error:
            raise RefusalError("malformed") from error


class Closing(Act):
    how: str
    comment: str = ""


class Swap(Act):
    other: Id


@router.post("/next")
def take_next(
    visit: Checker, skipped: Annotated[list[Id], Body(embed=True, max_length=MAX_SKIPPED)]
) -> dict[str, str | None]:
    return {"cassette": visit.queue.take_next(visit.person, skipped)}


@router.post("/cassettes/{cassette}/claim")
def claim(visit: Checker, cassette: CassetteId) -> dict[str, str]:
    return {"holder": visit.queue.claim(cassette, visit.person)}


@router.post("/cassettes/{cassette}/release")
def release(visit: Checker, cassette: CassetteId) -> dict[str, str]:
    visit.queue.release(cassette, visit.person)
    return {}


@router.post("/cassettes/{cassette}/correct")
def correct(visit: Checker, cassette: CassetteId, act: Act) -> dict[str, int]:
    return _done(visit, _desk(visit, cassette, act).correct(act.parsed()))


@router.post("/cassettes/{cassette}/validate")
def validate(visit: Checker, cassette: CassetteId, act: Act) -> dict[str, int]:
    return _done(visit, _desk(visit, cassette, act).validate(act.parsed()))


@router.post("/cassettes/{cassette}/close")
def close(visit: Checker, cassette: CassetteId, act: Closing) -> dict[str, int]:
    return _done(visit, _desk(visit, cassette, act).close(act.how, act.comment, act.parsed()))


@router.post("/cassettes/{cassette}/swap")
def swap(visit: Checker, cassette: CassetteId, act: Swap) -> dict[str, int]:
    _check_free(visit, act.other)
    return _done(visit, _desk(visit, cassette, act).swap_cards(act.other))


@router.post("/cassettes/{cassette}/undo")
def undo(visit: Checker, cassette: CassetteId, act: Act) -> dict[str, int]:
    _check_free(visit, swapped_with(visit.archive.revision(cassette)))
    return _done(visit, _desk(visit, cassette, act).undo())


def _check_free(visit: Visit, cassette: str) -> None:
    if holder := visit.queue.holder(cassette, visit.person):
        raise RefusalError("held", 423, name=holder)


def _desk(visit: Visit, cassette: str, act: Act) -> Desk:
    _check_free(visit, cassette)
    return Desk(visit.archive, visit.screen.bus, visit.person.name, cassette, act.revision)


def _done(visit: Visit, revision: Revision) -> dict[str, int]:
    where = {"centre": revision.centre, "cassette": revision.cassette_id, "revision": revision.number}
    log.info(revision.cause, person=visit.person.name, subject=visit.person.subject, **where)
    if revision.decision.validated_by or revision.decision.closed:
        visit.queue.decide(revision.cassette_id, revision.number)
    return {"revision": revision.number}
