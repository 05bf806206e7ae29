"""The command reference, as Markdown. `make reference` writes it to the docs."""

import typer

from twin.cli.main import main


def build_command_reference() -> str:
    group = typer.main.get_command(main)
    assert isinstance(group, typer.core.TyperGroup)
    root = typer.Context(group, info_name="twin", terminal_width=96, **group.context_settings)
    contexts = [typer.Context(command, root, name) for name, command in group.commands.items()]
    sections = [f"## {c.command_path}\n\n```text\n{c.get_help()}\n```\n" for c in (root, *contexts)]
    return "\n".join(["# Commands\n\nGenerated from `--help` by `make reference`.\n", *sections])


if __name__ == "__main__":
    typer.echo(build_command_reference(), nl=False)
