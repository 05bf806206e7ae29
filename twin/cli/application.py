"""Base classes of every command: repeated-option checks, help sections, error messages and exit statuses.

Typer's overridden methods take types of its private modules, which are annotated `Any` here.
"""

import sys
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from twin.cli.streams import discard_output, print_message
from twin.errors import TwinError
from twin.phrases import remove_control_characters

_PASSED_OPTIONS = "twin.passed_options"
_INTERRUPT_STATUS = 130


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _reject_repeated_options(ctx, args)
        return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Positional arguments are described in the command's docstring."""
        options = [option for option in self.get_params(ctx) if isinstance(option, TyperOption)]
        _write_sections(formatter, [(o.rich_help_panel, o.get_help_record(ctx)) for o in options])


class Application(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _handle_errors():
            if len(args) == 2 and args[0] in self.commands and args[1] in ctx.help_option_names:
                # Exits with the help before Typer imports Pydantic to validate --home.
                self.commands[args[0]].make_context(args[0], args[1:], parent=ctx)
            _reject_repeated_options(ctx, args)
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _handle_errors():
            return super().invoke(ctx)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows = [
            (command.rich_help_panel, (name, command.get_short_help_str(sys.maxsize)))
            for name, command in self.commands.items()
            if isinstance(command, Command)
        ]
        _write_sections(formatter, rows)


def reject_options(context: typer.Context, names: Container[str], reason: str) -> None:
    """Raise a usage error, the flag followed by `reason`, if one of `names` was passed."""
    for name, flag in context.meta[_PASSED_OPTIONS].items():
        if name in names:
            context.fail(f"{flag} {reason}")


def _reject_repeated_options(context: typer.Context, arguments: list[str]) -> None:
    """The parser keeps only the last value. `meta` spans the application and its command."""
    passed_options = context.meta.setdefault(_PASSED_OPTIONS, {})
    _, _, occurrences = context.command.make_parser(context).parse_args(list(arguments))
    for option in occurrences:
        if isinstance(option, TyperOption) and not context.resilient_parsing:
            if option.name in passed_options and not (option.multiple or option.is_flag):
                context.fail(f"{option.opts[0]} takes one value, and was given more than once.")
            passed_options[option.name] = option.opts[0]


def _write_sections(formatter: Any, rows: Sequence[tuple[str | None, object]]) -> None:
    """Typer groups help only with Rich, whose import doubles the time of `--help`."""
    for title in dict.fromkeys(title for title, _ in rows):
        with formatter.section(title or "Options"):
            formatter.write_dl([row for section, row in rows if row and section == title])


@contextmanager
def _handle_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        discard_output(sys.stdout)
        raise typer.Exit from None
    except (Exception, KeyboardInterrupt) as error:
        if _is_interrupt(error):
            message = "\nInterrupted. What was finished is saved; run it again to resume."
            print_message(message, stderr=True)
            raise typer.Exit(_INTERRUPT_STATUS) from None
        if isinstance(error, TwinError | OSError):
            print_message(f"Error: {error}", stderr=True)
            raise typer.Exit(1) from None
        if isinstance(error, typer.TyperException):
            error.message = remove_control_characters(error.message)
        raise


def _is_interrupt(error: BaseException | None) -> bool:
    """Prompts and extension modules wrap KeyboardInterrupt in an exception of their own."""
    return error is not None and (
        isinstance(error, KeyboardInterrupt) or _is_interrupt(error.__cause__ or error.__context__)
    )
