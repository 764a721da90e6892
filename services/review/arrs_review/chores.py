"""What each replica does beside answering: it follows the results, and cuts pictures ahead of need."""

import threading
from collections.abc import Callable

from arrs.errors import ArrsError, UnavailableError
from arrs.serving.logs import log
from arrs.serving.sandbox import CrashError
from arrs_review import metrics
from arrs_review.index import picture_jobs
from arrs_review.index.follow import advance
from arrs_review.pictures import Pictures
from arrs_review.screen import Screen

# New results are announced. This is for an announcement that was lost.
POLL_S = 2


def keep_doing(chore: Callable[[], bool], news: threading.Condition, stop: threading.Event) -> None:
    """`chore` says whether there may be more to do at once."""
    while not stop.is_set():
        try:
            if chore():
                continue
        except ArrsError as error:
            log.warning("paused", reason=error.reason)
        except Exception:
            log.exception("chore raised")
        with news:
            news.wait(POLL_S)


def follow_results(screen: Screen) -> bool:
    """A batch from each centre in turn, so that one centre's trouble or rebuild does not hold up another."""
    screen.check()
    more = False
    for centre in screen.centres.names():
        try:
            if advance(screen.database, screen.centres.archive(centre)):
                more = True
            else:
                metrics.INDEXED.labels(centre).set_to_current_time()
        except UnavailableError:
            raise
        except Exception:
            log.exception("not indexed", centre=centre)
        backlog = screen.queue(centre).backlog()
        metrics.QUEUE.labels(centre).set(backlog.cassettes)
        metrics.OLDEST.labels(centre).set(backlog.oldest_s)
    return more


def cut_pictures(screen: Screen) -> bool:
    screen.check()
    if (job := picture_jobs.take(screen.database, screen.settings.job_seconds)) is None:
        return False
    centre, cassette_id, number = job
    archive = screen.centres.archive(centre)
    for part in ("card", "strip"):
        try:
            Pictures(archive, archive.revision(cassette_id, number)).index(part, screen.slow_sandbox)
        except UnavailableError:
            raise
        except (ArrsError, CrashError) as error:  # Whoever opens the cassette is told.
            log.warning("no pictures", centre=centre, cassette=cassette_id, part=part, reason=repr(error))
    picture_jobs.finish(screen.database, *job)
    return True
