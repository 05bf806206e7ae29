from pathlib import Path
from typing import Annotated

from typer import Context, Option

from twin.cli import options
from twin.cli.runner import open_workspace, write_result


def run_digest(
    context: Context,
    *,
    since: Annotated[
        str | None, Option(metavar="DATE", help="List everything from this day on. [default: what is unread]")
    ] = None,
    as_of: options.AsOf = None,
    keep_unread: Annotated[bool, Option("--keep-unread", help="List these changes again next time.")] = False,
    settings: options.WorkspaceOptions,
    output_format: options.Format = None,
    out: Annotated[
        Path | None, options.output_file_option(help="Write the result to this file; .html gives a page to email.")
    ] = None,
    limit: Annotated[
        int, options.output_option(min=0, metavar="N", help="Statements and other minor items per entry; 0 for all.")
    ] = 3,
) -> None:
    """List what changed on your watch list since the last digest."""
    from twin.render.watchlist.digest import HTML_SUFFIXES, write_digest_page
    from twin.workflows.watchlist.digest import mark_digest_read, prepare_digest

    with open_workspace(context, settings) as workspace:
        digest = prepare_digest(workspace, since, as_of)
    page_path = out if out and out.suffix.lower() in HTML_SUFFIXES else None
    if page_path:
        write_digest_page(digest.result, page_path, limit)
    is_written = write_result(digest.result, output_format, None if page_path else out, limit=limit)
    if (is_written or page_path) and not keep_unread:
        mark_digest_read(workspace, digest)
