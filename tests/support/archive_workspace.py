"""Archive a workspace as this release writes it: `python -m tests.support.archive_workspace 0.5.0`.

Run it for each release that changes what is stored. Every later release must open the archive, which also contains
the imported files and the exported tables. `0.4.0-private` is these steps run on release 0.4.0, with its names.
"""

import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import twin
from agents.engines.interface import Prompt
from agents.engines.server import ServerEngine
from ingest.synthetic.legislature import BILL_ID, write_legislature
from ingest.tables.interchange import LAYOUTS
from tests.support.archives import ARCHIVE_DIRECTORY, CACHED_ANSWER, CACHED_PROMPT, PRIVATE_TEXT, SERVER_SETTINGS
from twin.workflows.forecast.drafts import save_draft

_EXTRA_FILES = {
    "speeches.csv": "bioguide,spoken_on,text\nDEMO001,2024-01-05,The islands’ ferries are old.\n",
    "releases.csv": "url,bioguide,published_on,text\n"
    "https://example.org/1,DEMO002,2024-01-06,The diesel tax is high enough already.\n",
    "cosponsors.csv": "bill_id,bioguide,signed_on,is_original\n900-HR-1,DEMO003,2024-05-02,true\n",
    "actions.csv": "bill_id,acted_on,position,text\n900-HR-1,2024-05-01,1,Introduced in House\n",
    "amendments.csv": "rollcall_id,purpose\nh999-900.2024,To add a dock.\n",
    "short_titles.csv": "bill_id,titled_on,short_title\n900-HR-1,2024-05-01,Island Ferries Act\n",
    "committees.csv": "committee_id,committee_name,chamber\nHSFE,House Committee on Ferries,house\n",
    "committee_members.csv": "committee_id,bioguide,role,rank,listed_on\nHSFE,DEMO001,Chair,1,2024-05-01\n",
    "leaders.csv": "bioguide,chamber,role,starts_on\nDEMO002,house,House Majority Leader,2024-01-03\n",
    "accounts.csv": "bioguide,platform,handle\nDEMO001,x,RepInvented\n",
}
_ARCHIVED_PATHS = ("files/*", "exported/*", "home/twin.duckdb", "home/private.sqlite", "home/cache.sqlite")

ServerEngine.generate_replies = lambda self, requests: iter([dict.fromkeys(requests, CACHED_ANSWER)])

with tempfile.TemporaryDirectory() as directory_name:
    directory = Path(directory_name)
    write_legislature(directory / "files")
    for name, text in _EXTRA_FILES.items():
        (directory / "files" / name).write_text(text, encoding="utf-8")
    (directory / "private.txt").write_text(PRIVATE_TEXT)
    workspace = twin.Workspace(directory / "home", engine="none", reader="none")
    twin.import_files(workspace, directory / "files")
    twin.forecast(workspace, BILL_ID)
    twin.forecast(workspace, BILL_ID, known={"DEMO043": "no"})
    workspace.private.set_mark(BILL_ID, "DEMO042", "lean yes")
    workspace.private.set_mark(
        save_draft(workspace, PRIVATE_TEXT, "DEMO001", ["DEMO002"], "2024-06-01"), "DEMO003", "no"
    )
    served = twin.Workspace(workspace.home, **SERVER_SETTINGS)
    served.cached_engine.answer_prompts([Prompt(*CACHED_PROMPT)])
    twin.ask(served, BILL_ID, questions=1, words_only=True)
    twin.ask(workspace, BILL_ID, text=directory / "private.txt")
    twin.interview(workspace, "DEMO001", "Should the ferry be free?")
    # Embeddings do not compress, so the archive keeps only one.
    with closing(sqlite3.connect(workspace.cache.path, isolation_level=None)) as connection:
        connection.execute("delete from cache where length(value) >= ?", [2 * workspace.embedder.dimension])
        connection.execute("vacuum")
    workspace.embedder.embed_texts([CACHED_ANSWER])
    for table in (*LAYOUTS, "questions"):
        twin.export(workspace, table, directory / "exported" / f"{table}.jsonl")
    with tarfile.open(ARCHIVE_DIRECTORY / f"{sys.argv[1]}.tar.xz", "w:xz") as archive:
        for path in sorted(path for pattern in _ARCHIVED_PATHS for path in directory.glob(pattern)):
            archive.add(path, path.relative_to(directory))
