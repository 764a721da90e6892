"""The transport's end of a serial line, on a pty. It can garble and drop bytes, both ways."""

import os
import random
import re
import select
import threading
import tty
import zlib

from arrs_sim.devices.mechanism import Mechanism

TICK_S = 0.004
IDLE_S = 0.1
_REQUEST = re.compile(rb"(>(\d{4}) ([^>*]+))\*([0-9A-F]{8})$")


class Line:
    def __init__(self, mechanism: Mechanism) -> None:
        self._mechanism = mechanism
        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        self.port = os.ttyname(self._theirs)
        self.noise = 0.0
        """The share of bytes that are harmed: half of them dropped, half with a bit flipped."""
        self.cut = False
        self.harmed = self.repeats = 0
        self._rng = random.Random(0)
        self._last_request = self._last_reply = b""
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()
        os.close(self._ours)
        os.close(self._theirs)

    def _run(self) -> None:
        pending = b""
        while not self._stop.is_set():
            if select.select([self._ours], [], [], TICK_S if self._mechanism.busy else IDLE_S)[0]:
                *frames, pending = (pending + self._carry(os.read(self._ours, 4096))).split(b"\n")
                for frame in frames:
                    os.write(self._ours, self._carry(self._answer(frame)))
            self._mechanism.step()

    def _answer(self, frame: bytes) -> bytes:
        request = _REQUEST.search(frame)
        if not request or zlib.crc32(request[1]) != int(request[4], 16):
            return b""
        self._mechanism.hear()
        if request[1] == self._last_request:
            self.repeats += 1
        else:
            body = b"<%s %s" % (request[2], self._mechanism.obey(request[3].decode()).encode())
            self._last_request, self._last_reply = request[1], b"%s*%08X\n" % (body, zlib.crc32(body))
        return self._last_reply

    def _carry(self, sent: bytes) -> bytes:
        arrived = bytearray()
        for byte in b"" if self.cut else sent:
            luck = self._rng.random()
            self.harmed += luck < self.noise
            if luck >= self.noise / 2:
                arrived.append(byte ^ (1 << self._rng.randrange(8)) if luck < self.noise else byte)
        return bytes(arrived)
