"""The way into every gRPC call: who is calling, how much they may ask, and how an error is told."""

import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager

import grpc
from structlog.contextvars import bound_contextvars

from arrs.errors import ArrsError, BusyError, JobError
from arrs.evidence.archive import Archive
from arrs.evidence.centres import Centres
from arrs.serving import metrics
from arrs.serving.logs import log
from arrs.serving.sandbox import CrashError
from arrs.settings import Settings
from arrs.statuses import status_of


class Gate:
    def __init__(self, service: str, settings: Settings, centres: Centres) -> None:
        self._service = service
        self._settings = settings
        self._centres = centres
        self._lock = threading.Lock()
        self._calls: Counter[str] = Counter()
        self._uploads: defaultdict[str, deque[float]] = defaultdict(deque)

    @contextmanager
    def admit(self, context: grpc.ServicerContext, method: str, *, upload: bool = False) -> Iterator[Archive]:
        """Gives the caller's own archive, which is all that a servicer can reach."""
        code, details = grpc.StatusCode.OK, ""
        try:
            archive = self.identify(context)
            with bound_contextvars(centre=archive.centre), self._share(archive.centre, upload):
                yield archive
        except ArrsError as error:
            code, details = status_of(error)
        except CrashError:
            code, details = status_of(JobError("The job's process died", "Try again, or tell the IT team"))
        except grpc.RpcError:
            code, details = grpc.StatusCode.CANCELLED, "The caller went away\nTry again"
        except Exception:
            log.exception("call raised", method=method)
            code, details = (
                grpc.StatusCode.INTERNAL,
                f"{self._service} met a fault of its own\nTell the IT team",
            )
        finally:
            metrics.CALLS.labels(self._service, method, code.name).inc()
        if details:
            context.abort(code, details)

    def identify(self, context: grpc.ServicerContext) -> Archive:
        """A long call asks again from time to time, so that a revocation ends it."""
        authorization = str(dict(context.invocation_metadata()).get("authorization", ""))
        return self._centres.authenticate(authorization.removeprefix("Bearer "))

    @contextmanager
    def _share(self, centre: str, upload: bool) -> Iterator[None]:
        with self._lock:
            if self._calls[centre] >= self._settings.calls_at_once:
                raise BusyError(f"This centre has {self._calls[centre]} calls open", "Wait for one to end")
            if upload:
                self._count_upload(self._uploads[centre])
            self._calls[centre] += 1
        try:
            yield
        finally:
            with self._lock:
                self._calls[centre] -= 1

    def _count_upload(self, recent: deque[float]) -> None:
        while recent and recent[0] < time.monotonic() - 60:
            recent.popleft()
        if len(recent) >= self._settings.uploads_per_minute:
            raise BusyError(f"This centre has made {len(recent)} uploads in a minute", "Wait a moment")
        recent.append(time.monotonic())
