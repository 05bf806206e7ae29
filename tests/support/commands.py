"""Runs `twin` commands in processes forked from a server that has imported their libraries."""

import multiprocessing
import os
import resource
import sys
from tempfile import NamedTemporaryFile

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        *("twin.cli.main", "twin.cli.terminal", "twin.workflows.data.import_files"),
        *("twin.workflows.twins.ask", "twin.workflows.data.status", "twin.workspace.engines"),
        *("twin.store.statement_index", "retrieval.index", "retrieval.embedder", "pandas"),
        *("agents.engines.openai_client", "sklearn.utils.extmath"),
    ]
)


class Command:
    """A running command. `file_size_limit`, in bytes, simulates a full disk."""

    def __init__(self, workspace, *arguments, file_size_limit=None):
        self._outputs = [NamedTemporaryFile("r") for _ in range(2)]  # noqa: SIM115
        paths = [output.name for output in self._outputs]
        arguments = list(map(str, ("--home", workspace.home, *arguments)))
        started = _CONTEXT.Event()
        self.process = _CONTEXT.Process(
            target=_run_main, args=(arguments, dict(os.environ), paths, file_size_limit, started)
        )
        self.process.start()
        assert started.wait(120)

    def wait(self):
        """Returns (exit code, stdout, stderr)."""
        self.process.join()
        with self._outputs[0] as stdout, self._outputs[1] as stderr:
            return self.process.exitcode, stdout.read(), stderr.read()

    def kill_after(self, delay_seconds):
        """Returns the exit code, which is -9 if the command was still running."""
        self.process.join(delay_seconds)
        self.process.kill()
        return self.wait()[0]


def _run_main(arguments, environment, output_paths, file_size_limit, started):
    from twin.cli.main import main

    os.environ.clear()
    os.environ.update(environment)
    for stream, path in zip((sys.stdout, sys.stderr), output_paths, strict=True):
        os.dup2(os.open(path, os.O_WRONLY), stream.fileno())
    if file_size_limit:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size_limit, file_size_limit))
    started.set()
    main(arguments)
