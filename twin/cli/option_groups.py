"""Declare a group of options once, as a `TypedDict`, and use it as one parameter of a command.

Typer needs one parameter per option. With a `TypedDict`, mypy checks `workflow(**group)`.
"""

from collections.abc import Callable, Iterator
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any, NamedTuple, get_origin, is_typeddict


class Default(NamedTuple):
    """`Annotated` metadata with an option's default, which a `TypedDict` key cannot declare."""

    value: Any


def expand_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap `command` so that each key of a `TypedDict` parameter is a parameter of its own."""
    parameters = signature(command).parameters.values()

    @wraps(command)
    def call_command(**values: Any) -> None:
        for parameter in parameters:
            if is_typeddict(parameter.annotation):
                keys = parameter.annotation.__annotations__
                values[parameter.name] = {key: values.pop(key) for key in keys}
        command(**values)

    expanded = [option for parameter in parameters for option in _expand_parameter(parameter)]
    call_command.__signature__ = Signature(expanded)  # type: ignore[attr-defined]
    call_command.__annotations__ = {option.name: option.annotation for option in expanded}
    return call_command


def _expand_parameter(parameter: Parameter) -> Iterator[Parameter]:
    """Without a `Default`, a key defaults to False for a flag, to empty for a list, and otherwise to None."""
    if not is_typeddict(parameter.annotation):
        yield parameter.replace(kind=Parameter.KEYWORD_ONLY)
        return
    for key, annotation in parameter.annotation.__annotations__.items():
        value_type = annotation.__origin__
        default = False if value_type is bool else () if get_origin(value_type) is list else None
        default = next((item.value for item in annotation.__metadata__ if isinstance(item, Default)), default)
        yield Parameter(key, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
