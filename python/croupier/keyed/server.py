"""The process that forks the workers, and a worker's own loop.

It starts with PySpark's hash seed, whatever its caller has. Since all workers are its copies, they also agree
on hashes that come from addresses, such as that of None inside a frozenset.
"""

import contextlib
import gc
import os
import pickle
import signal
import socket
import struct
import sys
from typing import NoReturn

import cloudpickle

from croupier.keyed import channel, memory
from croupier.keyed.channel import Channel
from croupier.keyed.failures import pack_failure
from croupier.keyed.task import Task

# What to do, and the caller's number for the worker. A descriptor comes with it: the worker's socket, or a
# pipe for its exit status.
REQUEST = struct.Struct("=2Q")
START, END = range(2)

_MOST_IDLE_BYTES = 16 << 20

is_worker = False


def _enter(path: list[str], directory: str) -> None:
    """Lets the worker find the modules and the files that the caller finds."""
    sys.path[:] = path
    with contextlib.suppress(OSError):
        os.chdir(directory)


def _work(engine: Channel) -> None:
    memory.idle_bytes()
    program = b""
    while True:
        kind, body, partition, kibibytes = engine.receive()
        if kind == channel.STAGE:
            program = body
            continue
        try:
            place, inputs, function = pickle.loads(body or program)
            _enter(*place)
            if kind == channel.CALL:
                outcome = channel.DONE, cloudpickle.dumps(function())
            else:
                function(Task(engine, inputs, kibibytes << 10), partition)
                outcome = channel.DONE, b""
                memory.give_back(above=min(kibibytes << 9, _MOST_IDLE_BYTES))
        except BaseException as error:
            outcome = channel.FAILED, pack_failure(error)
        sys.stdout.flush()
        sys.stderr.flush()
        engine.send(*outcome)


def _become_worker(descriptor: int) -> NoReturn:
    global is_worker
    is_worker = True
    try:
        os.set_inheritable(descriptor, False)
        # With the usual thresholds a large table is scanned for cycles again and again as it grows.
        gc.set_threshold(50_000, 20, 100)
        _work(Channel(socket.socket(fileno=descriptor)))
    finally:
        os._exit(1)


def _end(worker: int) -> int:
    """Also ends what the worker started."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(worker, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])


def serve(descriptor: int) -> None:
    """Runs until the caller is gone."""
    control = socket.socket(fileno=descriptor)
    workers: dict[int, int] = {}
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    gc.freeze()
    try:
        while (message := socket.recv_fds(control, REQUEST.size, 1))[0]:
            (request, number), (attached,) = REQUEST.unpack(message[0]), message[1]
            if request == END:
                status = _end(workers.pop(number))
                with contextlib.suppress(BrokenPipeError):
                    os.write(attached, b"%d" % status)
            elif worker := os.fork():
                os.setpgid(worker, worker)
                workers[number] = worker
            else:
                control.close()
                _become_worker(attached)
            os.close(attached)
    finally:
        for worker in workers.values():
            _end(worker)
    os._exit(0)
