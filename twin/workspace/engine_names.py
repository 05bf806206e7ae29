"""The values of the `engine` setting, in a module that `twin --help` can import without Pydantic."""

from typing import Literal

EngineName = Literal["auto", "local", "vllm", "server", "none"]
ReaderName = Literal["auto", "local", "small", "model", "none"]
