"""How a revision ends, and what that means for the cassette's earlier results."""

from collections.abc import Callable, Sequence
from datetime import datetime

from arrs.errors import ArrsError
from arrs.evidence.archive import Archive
from arrs.v1.cassette_pb2 import Revision
from arrs.v1.result_pb2 import (
    STATE_CLOSED,
    STATE_DONE,
    STATE_FAILED,
    STATE_PROVISIONAL,
    STATE_PURGED,
    STATE_SUPERSEDED,
    STATE_WITHDRAWN,
    Result,
)

ENDS = (STATE_DONE, STATE_PROVISIONAL, STATE_FAILED, STATE_CLOSED)


def outcome(history: Sequence[Result], number: int) -> Result | None:
    return next((result for result in history if result.revision == number and result.state in ENDS), None)


def standing(history: Sequence[Result]) -> list[Result]:
    """The results that nothing has replaced: the latest, and a validated one while its successor waits."""
    if any(result.state == STATE_PURGED for result in history):
        return []
    gone = {result.revision for result in history if result.state in (STATE_SUPERSEDED, STATE_WITHDRAWN)}
    return [result for result in history if result.state in ENDS and result.revision not in gone]


def last_released(history: Sequence[Result]) -> int:
    return max((result.revision for result in history if result.state == STATE_DONE), default=0)


def dead_letters(archive: Archive) -> list[Result]:
    """The failures of current revisions."""
    ends = (outcome(archive.history(c), archive.last_number(c)) for c in archive.ledger.failures())
    return [result for result in ends if result and result.state == STATE_FAILED]


def duplicates(archive: Archive, result: Result) -> list[str]:
    """The other cassettes that have this engine running at the same time. One that is held has no claim."""
    return [
        other
        for other in sorted(archive.ledger.neighbours(result))
        if any(
            claim.engine == result.engine and not claim.duplicate_of and _overlap(claim, result)
            for claim in standing(archive.history(other))
        )
    ]


def settle(
    archive: Archive, revision: Revision, conclude: Callable[[Sequence[Result]], Result]
) -> list[Result]:
    """Ends a revision once, however often it is called and wherever it is cut short.

    `conclude` gives the end from the cassette's history. It is not called for a revision that has ended
    or been overtaken. Returns the entries that this call added.
    """

    def next_entry() -> Result | None:
        history = archive.history(revision.cassette_id)
        if outcome(history, revision.number) or archive.last_number(revision.cassette_id) != revision.number:
            return _next_notice(history)
        result = conclude(history)
        result.cassette_id, result.revision = revision.cassette_id, revision.number
        result.origin.CopyFrom(revision.cassette.origin)
        return result

    added = list(iter(lambda: archive.ledger.append(next_entry), None))
    archive.close(revision.cassette_id, revision.number)
    return added


def fail(archive: Archive, revision: Revision, error: ArrsError) -> list[Result]:
    return settle(
        archive, revision, lambda _: Result(state=STATE_FAILED, reason=error.reason, remedy=error.remedy)
    )


def _next_notice(history: Sequence[Result]) -> Result | None:
    """Tells subscribers of an earlier result that no longer stands."""
    results = standing(history)
    for earlier in results[:-1]:
        unreplaced = earlier.state == STATE_DONE and results[-1].state != STATE_DONE
        if unreplaced and earlier.validated_by and results[-1].state != STATE_CLOSED:
            continue  # Only a person takes back what a person validated.
        return Result(
            cassette_id=earlier.cassette_id,
            revision=earlier.revision,
            origin=earlier.origin,
            state=STATE_WITHDRAWN if unreplaced else STATE_SUPERSEDED,
        )
    return None


def _overlap(one: Result, other: Result) -> bool:
    return any(start < until and since < end for start, end in _spans(one) for since, until in _spans(other))


def _spans(result: Result) -> list[tuple[datetime, datetime]]:
    timed = [mission for mission in result.missions if mission.departure and mission.arrival]
    return [(datetime.fromisoformat(m.departure), datetime.fromisoformat(m.arrival)) for m in timed]
