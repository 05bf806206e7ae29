"""The files of each size, and the bills, members and questions that are timed. No model was tuned on them."""

from datetime import timedelta
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.real_workspace import require_real_data
from ingest.synthetic import legislature
from ingest.synthetic.earlier_congress import build_earlier_congress
from ingest.synthetic.floor import build_pending_bills
from ingest.synthetic.history import build_cloture_votes, build_history
from ingest.tables.batches import set_columns

SIZES = ("demo", "real", "tenfold")
INTERFACES = ("command", "python", "dashboard")
# A tuple has one value for each of `INTERFACES`, so that a first run never finds another interface's result in a cache.
_QUESTIONS = {
    "question": (
        "Should the federal government cap the fees that ticket sellers charge?",
        "Should Congress require warning labels on social media apps?",
        "Should the Forest Service allow more logging in national forests?",
    ),
    "second_question": "Should Congress pay for a national network of electric vehicle chargers?",
    "interview_question": (
        "Should Congress raise the subsidies for crop insurance?",
        "Should the government pay for rural broadband?",
        "Should Congress expand health care for veterans?",
    ),
    "draft_text": (
        "Harbor Dredging Act. This bill funds the dredging of small harbors, and pays for it with a fee on cargo."
    ),
}
_DEMO = _QUESTIONS | {
    "as_of": ("2024-07-11", "2024-07-12", "2024-07-13"),
    "since": ("2024-06-04", "2024-06-05", "2024-06-06"),
    "first_bill": "900-HR-101",
    "bill": ("900-HR-20", "900-HR-21", "900-HR-22"),
    "representative": ("DEMO009", "DEMO011", "DEMO013"),
    "senator": ("DEMO042", "DEMO043", "DEMO044"),
    "words": ("diesel tax", "oil drilling", "ferry service"),
    "phrase": ("outer islands", "chess team", "harvest fair"),
    "rare_words": "boats for people who live offshore",
    "voted_bill": legislature.BILL_ID,
    "second_voted_bill": "900-HR-102",
    "poster": legislature.PROLIFIC_MEMBER,
    "congress": 900,
    "watched_bills": [f"900-HR-{number}" for number in (1, 20, 21, 22, *range(101, 107))],
    "watched_members": [f"DEMO{number:03}" for number in (3, 14, 25, 41, 46, 50)],
    "watched_subjects": ["ferry", "library", "farmers", "passports"],
}
_REAL = _QUESTIONS | {
    # Voting days that are close enough to share their fitted models.
    "as_of": ("2022-03-16", "2022-03-29", "2022-03-17"),
    "since": ("2022-03-09", "2022-03-22", "2022-03-10"),
    "first_bill": "117-HR-6865",
    "bill": ("117-HR-963", "117-HR-3617", "117-HR-5706"),
    "representative": ("K000380", "W000809", "P000597"),
    "senator": ("H001061", "M000934", "H001076"),
    "words": ("wildfire smoke", "nursing home staffing", "ethanol blending"),
    "phrase": ("maternal mortality", "critical minerals", "surprise billing"),
    "rare_words": "lighthouse keepers losing their pensions",
    "voted_bill": "117-HR-3076",
    "second_voted_bill": "117-HR-6617",
    "poster": "C000141",
    "congress": 117,
    "watched_bills": [f"117-HR-{n}" for n in (963, 2116, 2471, 3076, 3617, 4521, 5616, 5681, 5706, 6968)],
    "watched_members": ["K000380", "W000809", "P000597", "H001061", "M000934", "H001076"],
    "watched_subjects": ["fertilizer", "daylight saving time", "cybersecurity", "school meals"],
}


def get_inputs(size: str, interface: str) -> dict[str, object]:
    """The values of the placeholders in `steps.py`, except `paths`."""
    index, values = INTERFACES.index(interface), _DEMO if size == "demo" else _REAL
    return {name: value[index] if isinstance(value, tuple) else value for name, value in values.items()}


def build_files(size: str, directory: Path) -> list[Path]:
    """The paths to import. Generated files are written to `directory`, unless they are there already."""
    if size == "demo":
        history = build_history()
        tables = history | build_cloture_votes(history) | build_pending_bills() | build_earlier_congress()
        legislature.write_tables(directory / "demo-files", legislature.build_legislature() | tables)
        return [directory / "demo-files"]
    paths = [require_real_data() / name for name in ("members", "tables", "history")]
    if size == "tenfold":
        paths.append(directory / "more.parquet")
        if not paths[-1].exists():
            _write_post_copies(partial_path := paths[-1].with_suffix(".partial"))
            partial_path.replace(paths[-1])
    return paths


def _write_post_copies(path: Path) -> None:
    """Nine more copies of each post, each with another time and first word."""
    posts = pq.read_table(require_real_data() / "tables" / "posts.parquet").drop_columns("id")
    with pq.ParquetWriter(path, posts.schema) as file:
        for hours, word in enumerate(("So", "Yes", "Now", "Also", "Well", "Look", "And", "But", "OK")):
            retweet = pc.starts_with(posts["text"], "RT @")
            worded = pc.replace_substring_regex(posts["text"], "^", f"{word}, ", max_replacements=1)
            at = pc.subtract(posts["created_at"], timedelta(hours=hours + 1))
            copy = set_columns(posts, created_at=at, text=pc.if_else(retweet, posts["text"], worded))
            file.write_table(copy.cast(posts.schema), 100_000)
