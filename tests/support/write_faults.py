"""Runs a function in a forked child with a fault injected by `write_faults.c`.

The children fork from one preloaded worker, which costs milliseconds rather than a Python start.
"""

import ctypes
import multiprocessing
import os
import signal
import subprocess
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

KILL, DISK_FULL, INTERRUPT = 1, 2, 3
KILLED, NO_FAULT = "killed", "finished before the fault"


@contextmanager
def start_injector(compiler, build_directory):
    """Yields `inject(directory, fault, index, function, *arguments)`, which returns the outcome.

    That is `KILLED`, `NO_FAULT`, None if `function` returned despite the fault, or its exception.
    """
    library, source = build_directory / "write_faults.so", Path(__file__).with_suffix(".c")
    subprocess.run([compiler, "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
        with patch.dict(os.environ, LD_PRELOAD=str(library)):
            worker.submit(os.getpid).result()
        yield lambda *arguments: worker.submit(_fork_child, *arguments).result()


def _fork_child(*arguments):
    receiver, sender = multiprocessing.Pipe(duplex=False)
    context = multiprocessing.get_context("fork")
    child = context.Process(target=_run_with_fault, args=(sender, *arguments))
    child.start()
    child.join()
    return KILLED if child.exitcode == -9 else receiver.poll() and receiver.recv()


def _run_with_fault(sender, directory, fault, index, function, *arguments):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
    library = ctypes.CDLL(None)
    library.arm_fault(os.fsencode(directory.resolve()), fault, index)
    try:
        function(*arguments)
        sender.send(None if library.has_fired() else NO_FAULT)
    except BaseException as error:
        sender.send(error)
