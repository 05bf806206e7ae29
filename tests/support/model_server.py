"""Run a real OpenAI-compatible server on a loopback port."""

import socket
import subprocess
import time
from contextlib import contextmanager

import httpx


@contextmanager
def run_model_server(command, log_path):
    """Yield the base URL once the server that `command` starts is healthy."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with (
        log_path.open("w") as log,
        httpx.Client() as client,
        subprocess.Popen([*command, "--host", "127.0.0.1", "--port", str(port)], stdout=log, stderr=log) as process,
    ):
        try:
            for _ in range(600):
                assert process.poll() is None, log_path.read_text()
                try:
                    client.get(f"http://127.0.0.1:{port}/health").raise_for_status()
                    break
                except httpx.HTTPError:
                    time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()  # vLLM's worker processes outlive a kill
