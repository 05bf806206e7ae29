"""The interchange tables, which `twin import` reads and `twin export` writes."""

from collections.abc import Iterable
from dataclasses import dataclass

from ingest.text.normalization import normalize_heading


@dataclass(frozen=True)
class Layout:
    """A table's `columns` (name to kind of value) and the `required` ones, which every row must fill.

    `marker_columns` must be in the header for the layout to match, but their cells may be empty.
    """

    name: str
    columns: dict[str, str]
    required: tuple[str, ...]
    marker_columns: tuple[str, ...] = ()

    @classmethod
    def from_spec(cls, name: str, columns: str, required: str, marker_columns: str = "") -> "Layout":
        return cls(name, parse_columns(columns), tuple(required.split()), tuple(marker_columns.split()))

    @property
    def identifying_columns(self) -> set[str]:
        return {*self.required, *self.marker_columns}


def parse_columns(columns: str) -> dict[str, str]:
    """Parse `id held_at:time` into a mapping of column name to kind. The default kind is `word`."""
    pairs = (column.partition(":") for column in columns.split())
    return {column: kind or "word" for column, _, kind in pairs}


LAYOUTS = {
    layout.name: layout
    for layout in (
        Layout.from_spec(
            "members",
            "bioguide:member first_name middle_name last_name nickname suffix full_name lis icpsr:integer",
            required="bioguide last_name",
        ),
        Layout.from_spec(
            "terms",
            "bioguide:member chamber:chamber starts_on:date ends_on:date state:state"
            " district:integer senate_class:senate_class party:party caucus:party phone",
            required="bioguide chamber starts_on ends_on",
        ),
        Layout.from_spec(
            "accounts",
            "bioguide:member platform:platform handle account_id account_type:account_type",
            required="bioguide platform handle",
        ),
        Layout.from_spec(
            "executives",
            "name bioguide:member office:office starts_on:date ends_on:date party:party",
            required="name office starts_on ends_on",
        ),
        Layout.from_spec(
            "rollcalls",
            "rollcall_id:rollcall congress:integer chamber:chamber session_year:integer"
            " number:integer held_at:time question:phrase category:category bill_id:bill"
            " requires:threshold result:result vp_vote:vp_vote",
            required="rollcall_id chamber held_at",
        ),
        Layout.from_spec(
            "votes",
            "rollcall_id:rollcall bioguide:member party:party_code position:position",
            required="rollcall_id bioguide position",
        ),
        Layout.from_spec(
            "bills",
            "bill_id:bill title official_title introduced_on:date sponsor:member policy_area subjects:list",
            required="bill_id",
            marker_columns="official_title",
        ),
        Layout.from_spec(
            "cosponsors",
            "bill_id:bill bioguide:member signed_on:date is_original:boolean withdrawn_on:date",
            required="bill_id bioguide",
            marker_columns="is_original",
        ),
        Layout.from_spec(
            "summaries",
            "bill_id:bill action_date:date version_code:code action_desc text:text",
            required="bill_id action_date text",
        ),
        Layout.from_spec(
            "related_bills", "bill_id:bill related_id:bill relation:relation", required="bill_id related_id"
        ),
        Layout.from_spec(
            "actions", "bill_id:bill acted_on:date position:integer text:text", required="bill_id acted_on text"
        ),
        Layout.from_spec("amendments", "rollcall_id:rollcall purpose:text", required="rollcall_id purpose"),
        Layout.from_spec(
            "short_titles", "bill_id:bill titled_on:date short_title", required="bill_id titled_on short_title"
        ),
        Layout.from_spec(
            "committees",
            "committee_id:committee committee_name chamber:chamber",
            required="committee_id committee_name",
        ),
        Layout.from_spec(
            "committee_members",
            "committee_id:committee bioguide:member role rank:integer listed_on:date",
            required="committee_id bioguide listed_on",
        ),
        Layout.from_spec(
            "leaders",
            "bioguide:member chamber:chamber role starts_on:date ends_on:date",
            required="bioguide role starts_on",
        ),
        Layout.from_spec(
            "posts",
            "id:post_id bioguide:member screen_name account_type:account_type created_at:time text:text",
            required="bioguide created_at text",
        ),
        Layout.from_spec(
            "speeches",
            "speech_id bioguide:member spoken_on:date chamber:chamber title text:text",
            required="bioguide spoken_on text",
        ),
        Layout.from_spec(
            "releases", "url bioguide:member published_on:date title text:text", required="bioguide published_on text"
        ),
    )
}


def resolve_column(heading: str) -> str:
    """The interchange column that `heading` spells (`createdAt` gives `created_at`), or else `heading` stripped."""
    return _COLUMNS_BY_HEADING.get(normalize_heading(heading), heading.strip())


def find_layout(columns: Iterable[str]) -> Layout | None:
    """The layout that shares the most `columns`, among those whose identifying columns are all present."""
    column_names = set(columns)
    matching_layouts = [layout for layout in LAYOUTS.values() if layout.identifying_columns <= column_names]
    return max(matching_layouts, key=lambda layout: len(column_names & set(layout.columns)), default=None)


def explain_mismatch(columns: Iterable[str]) -> str:
    """An error message that says why `columns` match no layout."""
    column_names = set(columns)
    if {"bioguide_id", "govtrack_id", "last_name"} <= column_names:
        return (
            "it is congress-legislators' CSV, which has no dates of service. Import"
            " legislators-current.json and legislators-historical.json instead"
        )
    closest_layout = max(LAYOUTS.values(), key=lambda layout: len(column_names & set(layout.columns)))
    if not column_names & set(closest_layout.columns):
        return "it has none of the columns of a known table"
    missing = ", ".join(sorted(closest_layout.identifying_columns - column_names))
    return f"it looks like a table of {closest_layout.name}, but has no column named {missing}"


_COLUMNS_BY_HEADING = {normalize_heading(column): column for layout in LAYOUTS.values() for column in layout.columns}
