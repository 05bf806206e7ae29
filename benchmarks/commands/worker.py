"""The Python process of the benchmark. It evaluates one JSON request per line, and replies with any error."""

import json
import logging
import os
import sys
import threading
import traceback


class SingleRun(threading.Event):
    """A `stop` event that lets a loop run once."""

    def is_set(self) -> bool:
        was_set = super().is_set()
        self.set()
        return was_set


class _ErrorLog(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


def evaluate_expression(expression: str, names: dict[str, object]) -> None:
    """Raises RuntimeError for a failure that the call only logs, or reports in a row."""
    import twin

    code = compile(expression, "<step>", "eval")
    functions = {name: getattr(twin, name) for name in code.co_names if name in twin.__all__}
    logging.getLogger("twin").addHandler(log := _ErrorLog())
    try:
        result = eval(code, names | functions)
    finally:
        logging.getLogger("twin").removeHandler(log)
    if isinstance(result, twin.Result) and result.summary.get("failed"):
        log.messages += [row["error"] for row in result.rows if row["error"]]
    if log.messages:
        raise RuntimeError("\n".join(log.messages))


def serve_requests() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    import twin

    names = {"workspace": twin.Workspace(), "SingleRun": SingleRun}
    for expression, inputs in map(json.loads, sys.stdin):
        try:
            error = evaluate_expression(expression, names | inputs)
        except Exception:
            error = traceback.format_exc(limit=-4)
        print(json.dumps(error), file=replies, flush=True)


if __name__ == "__main__":
    serve_requests()
