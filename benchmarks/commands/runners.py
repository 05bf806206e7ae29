"""Run a step through the command line, a Python process or the dashboard's server, and read its peak memory."""

import json
import re
import subprocess
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from urllib.parse import parse_qsl, quote

import httpx

_TWIN = str(Path(sys.executable).with_name("twin"))
# A child's peak of memory starts at its parent's, so a small process stands between.
_MEASURED = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL).returncode
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(bool(status))
"""
_MAX_ERROR_LENGTH = 2000
Inputs = Mapping[str, object]


class StepError(Exception):
    pass


def build_arguments(command_line: str, inputs: Inputs) -> list[str]:
    """Split `command_line` at spaces and fill its placeholders. An argument that names a list is repeated."""
    arguments = []
    for template in command_line.split():
        name = next(iter(re.findall(r"{(\w+)}", template)), "")
        values = inputs[name] if isinstance(inputs.get(name), list) else [inputs[name] if name else None]
        arguments += [template.replace(f"{{{name}}}", str(value)) for value in values]
    return arguments


class Runner(AbstractContextManager):
    """`run_action` returns the peak memory in GB, or None if it is unknown. It raises `StepError`."""

    def __init__(self, directory: Path, environment: Mapping[str, str], inputs: Inputs) -> None:
        self._options = {"cwd": directory, "env": environment, "text": True, "stdout": subprocess.PIPE}
        self._inputs = dict(inputs)
        self._process: subprocess.Popen[str] | None = None

    def run_action(self, action: str) -> float | None:
        """Starts the runner's process if it is not running, so the first action includes its start-up."""
        if not self._process or self._process.poll() is not None:
            self._start_process()
        with suppress(OSError):  # Linux resets the peak to the current resident size
            Path(f"/proc/{self._process.pid}/clear_refs").write_text("5")
        self._send_action(action)
        with suppress(OSError):
            return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self._process.pid}/status").read_text())[1]) / 1e6
        return None

    def __exit__(self, *exception: object) -> None:
        if self._process:
            self._process.terminate()
            self._process.communicate()

    def _start_process(self) -> None:
        raise NotImplementedError

    def _send_action(self, action: str) -> None:
        raise NotImplementedError


class CommandRunner(Runner):
    def run_action(self, action: str) -> float:
        arguments = [sys.executable, "-S", "-c", _MEASURED, _TWIN, *build_arguments(action, self._inputs)]
        process = subprocess.run(arguments, stderr=subprocess.PIPE, **self._options)
        if process.returncode:
            raise StepError(process.stderr[-_MAX_ERROR_LENGTH:])
        return int(process.stdout) / (1e9 if sys.platform == "darwin" else 1e6)


class PythonRunner(Runner):
    def _start_process(self) -> None:
        arguments = [sys.executable, "-P", Path(__file__).with_name("worker.py")]
        self._process = subprocess.Popen(arguments, stdin=subprocess.PIPE, **self._options)

    def _send_action(self, action: str) -> None:
        print(json.dumps([action, self._inputs]), file=self._process.stdin, flush=True)
        if not (reply := self._process.stdout.readline()):
            raise StepError(f"The Python process exited with status {self._process.wait()}.")
        if error := json.loads(reply):
            raise StepError(error)


class DashboardRunner(Runner):
    """Follows redirects and progress pages, as the page's script does, until the page has current data."""

    def _start_process(self) -> None:
        self._process = subprocess.Popen([_TWIN, "serve", "--port", "0", "--no-browser"], **self._options)
        if not (address := re.search(r"(http\S+)\?token=(\w+)", self._process.stdout.readline())):
            raise StepError(f"The server exited with status {self._process.wait()}.")
        cookies = {f"twin-token-{httpx.URL(address[1]).port}": address[2]}
        self._client = httpx.Client(
            base_url=address[1], cookies=cookies, timeout=None, follow_redirects=True, trust_env=False
        )

    def _send_action(self, action: str) -> None:
        method, path, *form = action.format_map({k: quote(str(v)) for k, v in self._inputs.items()}).split()
        response = self._client.request(method, path, data=dict(parse_qsl("".join(form))) or None)
        while response.status_code == 202 or (response.request.method == "GET" and b"newer data" in response.content):
            response = self._client.send(response.request)
        if response.is_error:
            page_text = re.sub(r"(?s)<script.*?</script>|<[^>]*>", " ", response.text.partition("<main")[2])
            raise StepError(f"Status {response.status_code}: {' '.join(page_text.split())[:_MAX_ERROR_LENGTH]}")
        if path == "/runs/update" and response.url.path != "/":
            raise StepError("A source failed; `twin status` has its error.")
        if draft := re.fullmatch(r"/bill/(draft-\w+)", response.url.path):
            self._inputs["draft"] = draft[1]


RUNNERS = {"command": CommandRunner, "python": PythonRunner, "dashboard": DashboardRunner}
