import shlex
import shutil
import sysconfig
from pathlib import Path

from typer import Context

import twin
from twin.cli import options
from twin.cli.runner import open_workspace, write_result
from twin.cli.streams import print_message

_DEMO_COMMANDS = ("import", "ask", "flipscores", "turing-test", "search", "agenda", "forecast", "watch", "digest")


def run_demo(context: Context, settings: options.EngineOptions) -> None:
    """Run the main job on an invented legislature.

    It has a workspace of its own, the directory `demo` inside yours.
    """
    print_message("Every member, post, bill and vote in this demo is invented.", stderr=True)
    with open_workspace(context, settings) as workspace:
        results = dict(zip(_DEMO_COMMANDS, twin.demo(workspace, extended=True), strict=True))
        home, summary = Path(results["import"].summary["home"]), results["forecast"].summary
        demo_workspace = workspace.with_settings(home=home)
        results["report"] = twin.report(
            demo_workspace, summary["bill_id"], as_of=summary["as_of"], out=home / "memo.md"
        )
    for command, result in results.items():
        print_message(f"\n=== twin {command}, on an invented legislature ===", bold=True)
        write_result(result, "table", limit=4)
    print_message("\nTo see it in a browser, run:")
    print_message(shlex.join([_find_program(), "serve", "--home", str(home)]))


def _find_program() -> str:
    """`twin` if the PATH resolves it to this environment's script, or else that script's absolute path."""
    path = shutil.which("twin", path=sysconfig.get_path("scripts"))
    return path if path and path != shutil.which("twin") else "twin"
