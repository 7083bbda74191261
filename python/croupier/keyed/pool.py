"""The caller's side of the worker processes. They start on first use, and all sessions share them."""

import atexit
import contextlib
import itertools
import os
import pickle
import select
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from croupier.keyed import channel, server
from croupier.keyed.channel import Channel
from croupier.keyed.chunks import dump_for_worker
from croupier.keyed.failures import unpack_failure

T = TypeVar("T")

_START = """import sys
sys.path[:] = sys.argv[2:]
from croupier.keyed.server import serve
serve(int(sys.argv[1]))"""


class Frozen:
    """A function with the values that it uses as they are now. Each call gets a copy of its own."""

    def __init__(self, function: Callable[..., Any]) -> None:
        try:
            self._pickled = dump_for_worker(function)
        except TypeError as error:
            raise pickle.PicklingError(
                f"a function uses a value that cannot be sent to a worker process ({error}); "
                "create that value inside the function"
            ) from error

    def __call__(self, *arguments: Any) -> Any:
        return pickle.loads(self._pickled)(*arguments)


def make_program(function: Frozen, inputs: Sequence[int] = ()) -> bytes:
    directory = "/"
    with contextlib.suppress(FileNotFoundError):
        directory = os.getcwd()
    return pickle.dumps(((sys.path, directory), inputs, function))


class _Server:
    def __init__(self) -> None:
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-c", _START, str(theirs.fileno()), *map(str, sys.path)],
                env={**os.environ, "PYTHONHASHSEED": "0"},
                stdin=subprocess.DEVNULL,
                stdout=2,  # as in PySpark
                pass_fds=[theirs.fileno()],
                # Ctrl-C is the caller's to handle.
                start_new_session=True,
            )

    def request(self, request: int, number: int, descriptor: int) -> None:
        """If the server is gone, the descriptor's other end sees that."""
        with contextlib.suppress(ConnectionError):
            socket.send_fds(self.control, [server.REQUEST.pack(request, number)], [descriptor])


class Worker:
    _numbers = itertools.count()

    def __init__(self, parent: _Server) -> None:
        self._server = parent
        self._number = next(self._numbers)
        self.connection, theirs = socket.socketpair()
        with theirs:
            self.connection.setblocking(True)
            theirs.setblocking(True)
            parent.request(server.START, self._number, theirs.fileno())

    def has_died(self) -> bool:
        poll = select.poll()
        poll.register(self.connection, select.POLLHUP)
        return bool(poll.poll(0))

    def end(self) -> str:
        """Says how it ended."""
        self.connection.close()
        reading, writing = os.pipe()
        with open(reading, "rb") as answer:
            with open(writing, "wb"):
                self._server.request(server.END, self._number, writing)
            status = int(answer.read() or 1)
        return f"signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"exit status {status}"


class _Pool:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._server: _Server | None = None
        self._idle: list[Worker] = []

    def start(self) -> _Server:
        with self._lock:
            if self._server is not None and self._server.process.poll() is not None:
                self._server.control.close()
                self._server = None
            self._server = self._server or _Server()
            return self._server

    def _take(self) -> Worker:
        with contextlib.suppress(IndexError):
            while (worker := self._idle.pop()).has_died():
                worker.end()
            return worker
        return Worker(self.start())

    @contextlib.contextmanager
    def lend(self, count: int) -> Iterator[list[Worker]]:
        """After an exception the workers may still be busy, so they are ended."""
        workers: list[Worker] = []
        try:
            workers.extend(self._take() for _ in range(count))
            yield workers
        except BaseException as error:
            endings = [(worker.has_died(), worker.end()) for worker in workers]
            deaths = [ending for has_died, ending in endings if has_died]
            if deaths and isinstance(error, Exception):
                raise RuntimeError(
                    f"a worker process ended with {deaths[0]} in the middle of a task; "
                    "look for a function that crashes, exits or fills the machine's memory"
                ) from None
            raise
        self._idle += workers

    def end_idle(self) -> None:
        with contextlib.suppress(IndexError):
            while True:
                self._idle.pop().end()

    def disown(self) -> _Server | None:
        """Closes this process's ends. The server and the workers stop once no process has them open."""
        owned = self._server
        for worker in self._idle:
            worker.connection.close()
        if owned is not None:
            owned.control.close()
        _Pool.__init__(self)
        return owned

    def stop(self) -> None:
        if self._server is not None:
            self._server.control.shutdown(socket.SHUT_RDWR)
        if owned := self.disown():
            owned.process.wait()


POOL = _Pool()
atexit.register(POOL.stop)
os.register_at_fork(after_in_child=POOL.disown)


def call_in_worker(function: Callable[[], T]) -> T:
    """For what depends on the hash seed."""
    program = make_program(Frozen(function))
    with POOL.lend(1) as (worker,):
        connection = Channel(worker.connection)
        connection.send(channel.CALL, program)
        kind, outcome, _, _ = connection.receive()
    if kind == channel.FAILED:
        raise unpack_failure(outcome)
    return pickle.loads(outcome)
