"""The rows of the tables, in the order in which they run, with their guides."""

from dataclasses import dataclass
from functools import partial


@dataclass(frozen=True)
class Step:
    """`action` is a command line, a Python expression or an HTTP request, whose names come from `inputs.py`.

    `first_guide` and `repeat_guide` are in seconds. They apply at ten times the posts only if the guide says so, which
    `tenfold_guides` records.
    """

    interface: str
    label: str
    action: str
    first_guide: float | None = None
    repeat_guide: float | None = None
    tenfold_guides: tuple[str, ...] = ()
    uses_reader: bool = False
    is_repeated: bool = True
    needs_new_day: bool = False
    sizes: tuple[str, ...] = ("demo", "real", "tenfold")

    @property
    def memory_guide(self) -> float:
        """In GB. The Python process and the server may still hold the reading model of an earlier step."""
        return 8 if self.uses_reader or self.interface != "command" else 4

    def get_guides(self, size: str) -> tuple[float | None, float | None]:
        applicable = self.tenfold_guides if size == "tenfold" else ("first", "repeat")
        return (
            self.first_guide if "first" in applicable else None,
            self.repeat_guide if "repeat" in applicable else None,
        )


_command, _call, _page = (partial(Step, interface) for interface in ("command", "python", "dashboard"))
_PREDICTION = {"repeat_guide": 2, "tenfold_guides": ("repeat",)}
_TWINS = _PREDICTION | {"uses_reader": True}
_UPDATE = {"tenfold_guides": ("first",), "needs_new_day": True, "sizes": ("real", "tenfold")}
_DATED_BILL = "--bill {bill} --as-of {as_of}"
_BILL_PATH, _BILL_QUERY = "/bill/{bill}", "as_of={as_of}&chamber=house"

_COMMANDS = (
    _command("`--help`", "--help", 0.3, 0.3),
    _command("`demo`", "demo", sizes=("demo",)),
    _command("`import` of everything", "import {paths}", 90, 4.5),
    _command("`status`", "status", 1, 1),
    _command("`search`, words", "search {words}", 2, 2),
    _command("`search`, a phrase", 'search "{phrase}"', 2, 2),
    _command("`search`, by meaning", "search {rare_words}", 2, 2),
    _command("`topics`", "topics"),
    _command("`export` of the posts", "export posts --out posts.parquet", is_repeated=False),
    _command(
        "`forecast` on a past date, with fitting",
        "forecast --bill {first_bill} --as-of {as_of} --chamber house",
        **_PREDICTION,
    ),
    _command("`forecast`, another bill", f"forecast {_DATED_BILL}", **_PREDICTION),
    _command("`report`", f"report {_DATED_BILL} --out report.html"),
    _command("`report --member`", f"report {_DATED_BILL} --member {{representative}} --out brief.html"),
    _command("`agenda`", "agenda --as-of {as_of}", 2, 2),
    _command(
        "`watch`, 20 items", "watch --bill={watched_bills} --member={watched_members} --subject={watched_subjects}"
    ),
    _command("`digest` of 20 items", "digest --since {since} --as-of {as_of} --keep-unread", 2, 2),
    _command("`cosponsors --bill`", f"cosponsors {_DATED_BILL}"),
    _command("`cosponsors --member`", "cosponsors --member {representative} --as-of {as_of}"),
    _command("`poll`", "poll {question} --as-of {as_of}", 10, **_TWINS),
    _command("`ask --member`", "ask --member {senator} --question {interview_question} --as-of {as_of}", 15, **_TWINS),
    _command("`ask`", "ask --bill {voted_bill}", 180, **_TWINS),
    _command("`flipscores`, after `ask`", "flipscores --bill {voted_bill}", **_TWINS),
    _command(
        "`flipscores`, a new bill", "flipscores --bill {second_voted_bill}", 180, sizes=("demo", "real"), **_TWINS
    ),
    _command("`turing-test`, one twin", "turing-test --member {poster} --system default --system control"),
    _command("`backtest senate`", "backtest senate --congress {congress}"),
    _command("`track-record`", "track-record"),
)
# A call that would repeat minutes of its command's work is given the command's input.
_CALLS = (
    _call("`import twin` and `Workspace`", "Workspace()"),
    _call("`status`", "status(workspace)", 1, 1),
    _call("`demo`, after the command", "demo(workspace, extended=True)", sizes=("demo",)),
    _call("`import_files`, after the command", "import_files(workspace, *paths)", 4.5, is_repeated=False),
    _call("`search_statements`, words", "search_statements(workspace, words)", 2, 2),
    _call("`search_statements`, a phrase", """search_statements(workspace, f'"{phrase}"')""", 2, 2),
    _call("`topics` of a member", "topics(workspace, senator)"),
    _call("`plot` of those", "plot(topics(workspace, senator), 'topics.png')"),
    _call("`export` of the votes", "export(workspace, 'votes', 'votes.parquet')"),
    _call("`forecast`", "forecast(workspace, bill, as_of=as_of)", **_PREDICTION),
    _call("`report`", "report(workspace, bill, as_of=as_of, out='report.html')"),
    _call("`get_agenda`", "get_agenda(workspace, as_of=as_of)", 2, 2),
    _call(
        "`update_watchlist`, 20 items",
        "update_watchlist(workspace, bills=watched_bills, members=watched_members, subjects=watched_subjects)",
    ),
    _call("`build_digest` of 20 items", "build_digest(workspace, since=since, as_of=as_of, keep_unread=True)", 2, 2),
    _call("`cosponsors`", "cosponsors(workspace, bill, as_of=as_of)"),
    _call("`allies`", "allies(workspace, representative, as_of=as_of)"),
    _call(
        "`cosponsor_study`, one seed",
        "cosponsor_study(workspace, congress, seeds=1)",
        is_repeated=False,
        sizes=("real",),
    ),
    _call("`poll_members`", "poll_members(workspace, question, as_of=as_of)", 10, **_TWINS),
    _call("`delete_polls`", "delete_polls(workspace)"),
    _call("`interview`", "interview(workspace, senator, interview_question, as_of=as_of)", 15, **_TWINS),
    _call("`list_interviews`", "list_interviews(workspace)"),
    _call("`delete_interviews`", "delete_interviews(workspace, yes=True)"),
    _call("`ask`, after the command", "ask(workspace, voted_bill)", **_TWINS),
    _call("`flipscores`, after the command", "flipscores(workspace, voted_bill)", **_TWINS),
    _call("`turing_test`, after the command", "turing_test(workspace, poster, systems=['default', 'control'])"),
    _call("`backtest`, after the command", "backtest(workspace, 'senate', congress)", is_repeated=False),
    _call("`track_record`", "track_record(workspace)"),
    _call("`serve`, started and stopped", "serve(workspace, 0, stop=SingleRun())"),
)
# A request is a method, a path and, for a POST, a form.
_PAGES = (
    _page("`serve`, until the first page", "GET /runs", is_repeated=False),
    _page("Home", "GET /"),
    _page("Home: its digest", "GET /home/digest"),
    _page("Search form", "GET /search"),
    _page("Search", "GET /search?q={words}", 2, 2),
    _page("Search: its CSV", "GET /search.csv?q={words}"),
    _page("Search, a phrase by month", "GET /search?q=%22{phrase}%22&by=month", 2, 2),
    _page("Member", "GET /member/{senator}"),
    _page("Agenda", "GET /agenda?as_of={as_of}", 2, 2),
    _page("Agenda: its odds", "GET /agenda/odds?as_of={as_of}", 2, 2),
    _page("Bill", f"GET {_BILL_PATH}?{_BILL_QUERY}", **_PREDICTION),
    _page("Bill: a mark", f"POST {_BILL_PATH}/marks?{_BILL_QUERY} member={{representative}}&position=yes"),
    _page("Bill: whip sheet", f"GET {_BILL_PATH}/sheet.csv?{_BILL_QUERY}"),
    _page("Bill: your count", f"GET {_BILL_PATH}/count.csv?{_BILL_QUERY}"),
    _page("Bill: report", f"GET {_BILL_PATH}/report?{_BILL_QUERY}"),
    _page("Bill: memo", f"GET {_BILL_PATH}/memo?{_BILL_QUERY}"),
    _page("Brief", f"GET {_BILL_PATH}/brief/{{representative}}?{_BILL_QUERY}"),
    _page("Marks", "GET /marks"),
    _page("Draft form", "GET /draft"),
    _page("Draft", "POST /draft text={draft_text}&sponsor={representative}&as_of={as_of}"),
    _page("Draft: edit form", "GET /draft/{draft}"),
    _page("Watch list", "GET /watch"),
    _page("Digest of 20 items", "GET /digest?since={since}&as_of={as_of}", 2, 2),
    _page("Digest: page to email", "GET /digest/page?since={since}&as_of={as_of}"),
    _page("Poll, the server's first", "GET /poll?question={question}&as_of={as_of}", 3, **_TWINS),
    _page("Poll, another question", "GET /poll?question={second_question}&as_of={as_of}", 3, **_TWINS),
    _page("Poll: its CSV", "GET /poll.csv?question={question}&as_of={as_of}"),
    _page(
        "Interview", "POST /runs/interview member={senator}&question={interview_question}&as_of={as_of}", 15, **_TWINS
    ),
    _page("Interviews", "GET /interviews"),
    _page("Ask the twins, after the command", "POST /runs/ask bill={voted_bill}", **_TWINS),
    _page("Turing test, after the command", "POST /runs/turing member={poster}", is_repeated=False),
    _page("Backtest, after the command", "POST /runs/backtest task=senate&congress={congress}", is_repeated=False),
    _page("Track record", "GET /track-record"),
    _page("Data", "GET /data"),
    _page("Data: its topics", "GET /data/topics"),
)
# These add a Congress to the workspace, so they run last. A repeated update finds nothing new.
_UPDATES = (
    _command("`update`, a day of every source", "update", 15, **_UPDATE),
    _call("`update`, a day of every source", "update(workspace)", 15, **_UPDATE),
    _page("Update, a day of every source", "POST /runs/update", 15, **_UPDATE),
    _call(
        "`update_daily`, one run with its digest",
        "update_daily(workspace, stop=SingleRun())",
        is_repeated=False,
        **_UPDATE,
    ),
)
STEPS = (*_COMMANDS, *_CALLS, *_PAGES, *_UPDATES)
