from contextlib import suppress
from typing import Annotated

from typer import Context, Option

import twin
from twin.cli import options
from twin.cli.runner import open_workspace
from twin.cli.streams import print_message


def run_serve(
    context: Context,
    *,
    port: Annotated[int, Option(help="0 takes any that is free.")] = 8535,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address; do not open a browser.")] = False,
    settings: options.SeededEngineOptions,
) -> None:
    """Open the dashboard, for this computer only."""
    from twin.cli.browser import can_open_browser, open_browser

    use_browser = not no_browser and can_open_browser()

    def announce_address(address: str) -> None:
        print_message(f"The dashboard is at {address} until you press Ctrl-C.")
        if use_browser:
            context.with_resource(open_browser(address))

    with suppress(KeyboardInterrupt), open_workspace(context, settings) as workspace:
        twin.serve(workspace, port, on_ready=announce_address)
