"""Select the sources and the `FetchScope` of an update, and estimate its download size."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, timedelta

from ingest import sources
from ingest.identifiers import congresses
from ingest.identifiers.congresses import MIN_CONGRESS, get_congress, get_start_date
from ingest.sources.source import FetchScope
from twin.errors import TwinError
from twin.store.queries.lookup import has_members
from twin.store.snapshot import Snapshot
from twin.store.writes import workspace_state
from twin.workspace.workspace import Workspace

Subscriptions = dict[str, dict[str, str | None]]
"""By source and Congress, the ISO date of the first statements to fetch, or None for the whole Congress."""
LIMITED_SOURCE = "record"
"""The source with the most bytes per word, whose period a default update shortens."""
_BUDGET_MEGABYTES = 1800
MAX_DEFAULT_BYTES = 1_900_000_000
"""Where an update with no `congresses` or `since` stops. Requests in progress then complete within 2 GB."""


def select_sources(workspace: Workspace, requested_names: Sequence[str]) -> list[str]:
    """The `requested_names`, or else the configured sources that have their required token or handles."""
    if unknown := sorted({name.lower() for name in requested_names} - set(sources.SOURCE_NAMES)):
        raise TwinError(f"There is no source {unknown[0]!r}. Choose from {', '.join(sources.SOURCE_NAMES)}.")
    selected = {name.lower() for name in requested_names} or set(workspace.settings.sources)
    for name in sorted(selected):
        if missing_input := _find_missing_input(workspace, name):
            if requested_names:
                raise TwinError(f"The source {name} needs {missing_input}.")
            selected.remove(name)
    if not has_members(workspace.store):
        selected.add("legislators")
    return [name for name in sources.SOURCE_NAMES if name in selected]


def plan_update(
    workspace: Workspace, names: Collection[str], requested_congresses: Sequence[int], since: date | None
) -> tuple[dict[str, FetchScope], Subscriptions]:
    """Empty `requested_congresses` means the current Congress, the previous one and each source's subscriptions.

    Without either argument, a new subscription to the Record starts late enough to fit `_BUDGET_MEGABYTES`.
    """
    today = congresses.get_today()
    current = get_congress(today)
    for congress in requested_congresses:
        if not MIN_CONGRESS <= congress <= current:
            raise TwinError(f"The Congress must be from {MIN_CONGRESS} to {current}, not {congress}.")
    if since and since > today:
        raise TwinError(f"--since {since} is in the future.")
    subscriptions: Subscriptions = workspace_state.load_state(workspace.store, "followed") or {}
    plan = {}
    for name in names:
        since_by_congress = subscriptions.setdefault(name, {})
        numbers = sorted({*requested_congresses} or {current, current - 1, *map(int, since_by_congress)}, reverse=True)
        for number in numbers:
            if since:
                since_by_congress[str(number)] = since.isoformat()
            elif str(number) not in since_by_congress:
                is_limited = name == LIMITED_SOURCE and not requested_congresses
                start = _compute_limited_start(workspace, today) if is_limited else date.min
                since_by_congress[str(number)] = start.isoformat() if start > get_start_date(number) else None
        plan[name] = _build_scope(numbers, since_by_congress, today)
    return plan, subscriptions


def _build_scope(numbers: Sequence[int], since_by_congress: Mapping[str, str | None], today: date) -> FetchScope:
    periods = []
    for number in numbers:
        since = since_by_congress.get(str(number))
        start = max(get_start_date(number), date.fromisoformat(since) if since else date.min)
        periods.append((start, min(get_start_date(number + 1), today)))
    return FetchScope(tuple(numbers), tuple((start, end) for start, end in periods if start <= end))


def _compute_limited_start(workspace: Workspace, today: date) -> date:
    """The first day of `LIMITED_SOURCE` that fits `_BUDGET_MEGABYTES` beside two Congresses of the other sources."""
    scope = _build_scope([get_congress(today), get_congress(today) - 1], {}, today)
    other_sources = [sources.load_source(name) for name in workspace.settings.sources if name != LIMITED_SOURCE]
    spare_megabytes = _BUDGET_MEGABYTES - sum(source.estimate_megabytes(scope, today) for source in other_sources)
    day_count = int(365 * spare_megabytes / sources.load_source(LIMITED_SOURCE).annual_megabytes)
    return today - timedelta(days=max(day_count - 1, 0))


def describe_omitted_days(plan: Mapping[str, FetchScope]) -> list[str]:
    """A note on how to fetch the days of `LIMITED_SOURCE` that `plan` omits from its Congresses, if there are any."""
    scope = plan.get(LIMITED_SOURCE, FetchScope((), ()))
    start_dates = {start for start, _ in scope.periods}
    if not (numbers := sorted(number for number in scope.congresses if get_start_date(number) not in start_dates)):
        return []
    today, source = congresses.get_today(), sources.load_source(LIMITED_SOURCE)
    full_megabytes = source.estimate_megabytes(_build_scope(scope.congresses, {}, today), today)
    options = "".join(f" --congress {number}" for number in numbers)
    return [
        f"That omits the older floor speeches. `twin update --source {LIMITED_SOURCE}{options} --since"
        f" {get_start_date(numbers[0])}` adds them:"
        f" about {_format_megabytes(full_megabytes - source.estimate_megabytes(scope, today))} more."
    ]


def plan_backfill(
    names: Collection[str], bill_id: str, rollcalls: Collection[str], days: Collection[date]
) -> dict[str, FetchScope]:
    """Scopes for one bill, its `rollcalls`, and the statements in each source's lookback period before `days`."""
    congress, end_date = int(bill_id.partition("-")[0]), min(max(days), congresses.get_today())
    plan = {}
    for name in names:
        start_date = min(days) - timedelta(days=365 * sources.load_source(name).lookback_years)
        plan[name] = FetchScope((congress,), ((start_date, end_date),), bill_id, tuple(rollcalls))
    return plan


def format_plan_size(plan: Mapping[str, FetchScope]) -> str:
    """As in `about 1.2 GB (record 980 MB, press 180 MB)`, largest first."""
    today = congresses.get_today()
    sizes = {name: sources.load_source(name).estimate_megabytes(scope, today) for name, scope in plan.items()}
    largest = [name for name in sorted(sizes, key=lambda name: -sizes[name])[:3] if sizes[name] >= 1]
    parts = ", ".join(f"{name} {_format_megabytes(sizes[name])}" for name in largest)
    return f"about {_format_megabytes(sum(sizes.values()))}" + (f" ({parts})" if largest[1:] else "")


def _format_megabytes(megabytes: float) -> str:
    return f"{megabytes / 1000:.1f} GB" if megabytes >= 1000 else f"{max(megabytes, 1):.0f} MB"


def _find_missing_input(workspace: Workspace, name: str) -> str | None:
    source = sources.load_source(name)
    if source.describe_cost:
        return None if workspace.settings.x_token else "a bearer token in TWIN_X_TOKEN"
    if source.platform and not Snapshot(workspace.store, congresses.get_today()).query_accounts(source.platform):
        return f"handles of sitting members: import a table with the columns member and {name}"
    return None
