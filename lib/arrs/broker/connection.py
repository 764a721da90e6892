"""A connection to NATS for ordinary threads. nats-py's event loop runs apart, so no job can block it."""

import asyncio
import ssl
import threading
from collections import UserString
from collections.abc import Awaitable, Callable
from typing import TypeVar

import nats
from nats.aio.client import Client
from nats.aio.msg import Msg

from arrs.errors import UnavailableError
from arrs.settings import Settings

T = TypeVar("T")
TIMEOUT_S = 10


class Connection:
    """Connects on first use, and on the first use after a loss: a call fails at once while NATS is down."""

    def __init__(self, settings: Settings, credentials: str) -> None:
        self._settings = settings
        self._credentials = credentials
        self._client: Client | None = None
        self._subscriptions: list[tuple[str, str, Callable[[Msg], Awaitable[None]]]] = []
        self._connecting = asyncio.Lock()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="nats", daemon=True).start()

    def call(self, action: Callable[[Client], Awaitable[T]]) -> T:
        async def connected() -> T:
            async with asyncio.timeout(TIMEOUT_S):
                return await action(await self._connect())

        try:
            return asyncio.run_coroutine_threadsafe(connected(), self._loop).result()
        except (nats.errors.Error, OSError) as error:
            raise UnavailableError(
                f"The broker cannot be used ({error or 'no answer'})", "Try again once NATS is back"
            ) from error

    def subscribe(self, subject: str, receive: Callable[[Msg], Awaitable[None]], queue: str = "") -> None:
        """Call it before first use. It holds for every connection from then on."""
        self._subscriptions.append((subject, queue, receive))

    def close(self) -> None:
        if self._client:
            asyncio.run_coroutine_threadsafe(self._client.close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _connect(self) -> Client:
        async with self._connecting:
            if self._client is None or not self._client.is_connected:
                urls = self._settings.nats_urls
                secure = any(url.startswith("tls:") for url in urls)
                client = await nats.connect(
                    urls,
                    user_credentials=UserString(self._credentials),
                    tls=ssl.create_default_context(cafile=self._settings.tls_ca) if secure else None,
                    allow_reconnect=False,
                    max_reconnect_attempts=1,
                    reconnect_time_wait=0,
                    ping_interval=TIMEOUT_S,
                    error_cb=_leave_to_the_caller,
                )
                for subject, queue, receive in self._subscriptions:
                    await client.subscribe(subject, queue, receive)
                self._client = client
            return self._client


async def _leave_to_the_caller(_: Exception) -> None:
    """The call that meets the fault reports it; nats-py would log each attempt."""
