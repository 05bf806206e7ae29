"""Run generation and indexing as tasks on a Ray cluster. Ray schedules and retries them."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.util import find_spec
from socket import create_connection
from typing import Any, TypeVar

from agents.engines.interface import EngineError
from twin.errors import TwinError

T = TypeVar("T")
_MAX_RETRIES = 5
_CONNECT_TIMEOUT_SECONDS = 10


class RayCluster:
    """Connects on first use, so that a cached result needs no running cluster."""

    def __init__(self, address: str) -> None:
        if find_spec("ray") is None:
            raise TwinError(
                "--ray-address needs the extra `ray`. Install twin with it: `pip install '.[ray]'`"
                " in the project's directory."
            )
        if address.startswith("ray://") and find_spec("grpc") is None:
            raise TwinError(
                f"--ray-address {address} needs Ray Client. Run `pip install 'ray[client]'`, or"
                " pass the cluster's own address as HOST:PORT."
            )
        self.address = address

    def count_resource(self, resource: str) -> int:
        return int(self._ray.cluster_resources().get(resource, 0))

    def put_object(self, value: Any) -> Any:
        """An object reference for a large argument, which Ray transfers to each node once."""
        return self._ray.put(value)

    def run_task(self, function: Callable[..., T], *arguments: Any) -> T:
        with self._translate_errors():
            return self._ray.get(self._build_task(function, "CPU").remote(*arguments))

    def map_tasks(self, function: Callable[..., T], calls: Sequence[Sequence[Any]], resource: str) -> Iterator[T]:
        """Yield results in completion order. Each task reserves one unit of `resource`, "CPU" or "GPU"."""
        if not self.count_resource(resource):
            raise TwinError(f"The Ray cluster at {self.address} has no {resource} to run this on.")
        task = self._build_task(function, resource)
        pending = [task.remote(*arguments) for arguments in calls]
        try:
            while pending:
                (finished,), pending = self._ray.wait(pending)
                with self._translate_errors():
                    result = self._ray.get(finished)
                yield result
        finally:
            for reference in pending:
                self._ray.cancel(reference)

    def _build_task(self, function: Callable[..., Any], resource: str) -> Any:
        # Without max_calls=0, Ray exits a GPU worker after each task, and the model is loaded again.
        return self._ray.remote(num_gpus=int(resource == "GPU"), max_calls=0, max_retries=_MAX_RETRIES)(function)

    @cached_property
    def _ray(self) -> Any:
        import ray

        if not ray.is_initialized():
            try:
                if self.address != "auto":  # ray.init would retry for minutes
                    host, _, port = self.address.removeprefix("ray://").rpartition(":")
                    create_connection((host.strip("[]"), int(port)), _CONNECT_TIMEOUT_SECONDS).close()
                ray.init(self.address, logging_level=logging.ERROR, log_to_driver=False)
            except (OSError, ValueError, RuntimeError) as error:
                raise TwinError(
                    f"Cannot join the Ray cluster at {self.address}: {error}\nStart one with"
                    " `ray start --head`, or leave out --ray-address."
                ) from error
        return ray

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except self._ray.exceptions.RayError as error:
            cause = getattr(error, "cause", error)
            if isinstance(cause, TwinError | EngineError):
                raise TwinError(f"On the Ray cluster: {cause}") from error
            raise TwinError(
                f"The Ray cluster failed: {str(cause).strip().splitlines()[-1]}\nCheck that each of"
                " its machines has this version of twin, then run the same command: the work so"
                " far is saved."
            ) from error
