"""Write a result in one of the output formats."""

import io
import json
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

import pyarrow as pa
from rich.console import Console, RenderableType

from ingest.tables.writing import write_csv
from twin.phrases import CONTROL_CHARACTERS, remove_control_characters
from twin.render.poll_csv import build_wide_table
from twin.render.text import cosponsors, data, forecast, positions, progression, topics, turing, twins
from twin.render.text.layout import render_notes
from twin.workspace.result import Result

RENDERERS: dict[str, Callable[[Result[Any], int | None], Iterator[RenderableType]]] = {
    "import": data.render_import,
    "update": data.render_update,
    "update estimate": data.render_update_estimate,
    "status": data.render_status,
    "export": data.render_export,
    "report": data.render_report,
    "topics": topics.render_topics,
    "forecast": forecast.render_forecast,
    "backtest": forecast.render_backtest,
    "progression backtest": progression.render_backtest,
    "track record": forecast.render_track_record,
    "cosponsors": cosponsors.render_ranking,
    "allies": cosponsors.render_allies,
    "cosponsor study": cosponsors.render_study,
    "estimate": twins.render_estimate,
    "ask": twins.render_ask,
    "interview": positions.render_interview,
    "poll": positions.render_poll,
    "deleted polls": positions.render_poll_deletion,
    "interview history": positions.render_history,
    "deleted interviews": positions.render_deletion,
    "flipscores": twins.render_flipscores,
    "turing": turing.render_scores,
    "testable": turing.render_candidates,
}
_FILE_WIDTH = 120


def print_result(result: Result, console: Console, limit: int | None = None) -> None:
    for renderable in (*RENDERERS[result.kind](result, limit), *render_notes(result)):
        console.print(renderable)


def serialize_result(result: Result, output_format: str, file: BinaryIO, limit: int | None = None) -> None:
    if output_format == "json":
        document = {"summary": result.summary, "rows": result.rows}
        text = json.dumps(document, ensure_ascii=False, allow_nan=False, default=str)
        text = CONTROL_CHARACTERS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
        file.write(f"{text}\n".encode())
    elif output_format == "csv" and file.isatty():
        write_csv(_get_csv_table(result), buffer := io.BytesIO())
        file.write(remove_control_characters(buffer.getvalue().decode()).encode())
    elif output_format == "csv":
        write_csv(_get_csv_table(result), file)
    else:
        text_buffer = io.StringIO()
        print_result(result, Console(file=text_buffer, width=_FILE_WIDTH), limit)
        file.writelines(f"{line.rstrip()}\n".encode() for line in text_buffer.getvalue().splitlines())


def _get_csv_table(result: Result[Any]) -> pa.Table:
    return build_wide_table(result) if result.kind == "poll" and len(result.summary["questions"]) > 1 else result.table
