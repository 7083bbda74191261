"""The messages between the engine and a worker. src/runtime/workers/worker_channel.h describes each."""

import socket
import struct
import threading

STAGE, TASK, DATA, OPEN, NEXT, SPILL, UNSPILL, ROWS, DONE, FAILED = range(10)
# Between the calling process and a worker: a function to call outside any stage. DONE holds its result.
CALL = 10

_HEAD = struct.Struct("=4I")
_MOST_BYTES = 2**31 - 2**24
_BUFFER_BYTES = 1 << 17


class Channel:
    """One end of a worker's socket. A user's function may read its rows on a thread of its own."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._unsent = bytearray()
        self._lock = threading.RLock()

    def send(self, kind: int, body: bytes = b"", first: int = 0, second: int = 0) -> None:
        """Small messages wait for the next `receive`."""
        if len(body) > _MOST_BYTES:
            raise ValueError("a row is larger than the limit of 2 GiB once pickled")
        with self._lock:
            self._unsent += _HEAD.pack(kind, first, second, len(body))
            if len(self._unsent) + len(body) < _BUFFER_BYTES:
                self._unsent += body
            else:
                self._flush()
                self._connection.sendall(body, socket.MSG_NOSIGNAL)

    def receive(self) -> tuple[int, bytes, int, int]:
        """A message, in the order of `send`'s arguments. Raises EOFError if the other end is gone."""
        self._flush()
        kind, first, second, size = _HEAD.unpack(self._read(_HEAD.size))
        return kind, self._read(size), first, second

    def ask(self, kind: int, number: int) -> bytes:
        with self._lock:
            self.send(kind, first=number)
            return self.receive()[1]

    def _flush(self) -> None:
        if self._unsent:
            self._connection.sendall(self._unsent, socket.MSG_NOSIGNAL)
            self._unsent.clear()

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            more = self._connection.recv(size - len(data), socket.MSG_WAITALL)
            if not more:
                raise EOFError
            data += more
        return data
