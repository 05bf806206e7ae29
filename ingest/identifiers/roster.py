"""Look up a member by id, by account, or by name, state and date."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date

import pyarrow as pa

from ingest.identifiers.member_resolver import MemberResolver
from ingest.tables.batches import Row

TABLES = ("members", "terms", "accounts", "voteview_members", "voteview_rollcalls")
TERRITORIES = {"DC", "PR", "GU", "VI", "AS", "MP"}


class Roster:
    """Each lookup returns one match, or None if no member or several members match."""

    def __init__(self, tables: Mapping[str, pa.Table]) -> None:
        self.voteview_members = tables["voteview_members"]
        self.voteview_rollcalls = tables["voteview_rollcalls"]
        members, terms, accounts = (tables[name].to_pylist() for name in TABLES[:3])
        self._resolver = MemberResolver(members, terms, accounts)
        self.members = self._resolver.members
        self._by_lis = {row["lis"]: row["bioguide"] for row in self.members.values() if row["lis"]}
        self._accounts = defaultdict[str, list[Row]](list)
        for account in accounts:
            for key in filter(None, (account["account_id"], account["handle"].lower())):
                self._accounts[key].append(account)

    def find_voter(
        self, lis: str | None, name: str | None, state: str | None, chamber: str, day: date | None
    ) -> str | None:
        """The bioguide id for the Senate's `lis` id, or for a roll call's `name`: `Smith (NJ)`, `Johnson, E. B.`."""
        if lis in self._by_lis:
            return str(self._by_lis[lis])
        states = TERRITORIES if state == "XX" else state and {state}
        return _get_unique(self._resolver.resolve_name(name or "", lambda m: self._has_term(m, day, chamber, states)))

    def find_member(self, name: str | None, state: str | None, day: date | None) -> str | None:
        """The bioguide id for `name`, which is a bioguide id or a first and last name."""
        if (name := (name or "").strip()).upper() in self.members:
            return name.upper()
        states = {state.upper()} if state and len(state) == 2 else None
        matches = self._resolver.resolve_name(name, lambda m: self._has_term(m, None, None, states), full_name=True)
        return self._select_member(matches, day)

    def find_account(self, account_id: str | None, handle: str | None, day: date | None) -> Row | None:
        """The accounts row for `account_id` if it is on file, since handles change, or else for `handle`.

        `handle` may also hold an account id.
        """
        handle = (handle or "").lower()
        accounts = self._accounts.get(account_id or "") or self._accounts.get(handle, [])
        owner = self._select_member([account["bioguide"] for account in accounts], day)
        owner_accounts = [account for account in accounts if account["bioguide"] == owner]
        return max(owner_accounts, key=lambda account: account["handle"].lower() == handle, default=None)

    def get_account_ids(self, handle: str) -> set[str]:
        """Every account id on file for `handle`."""
        return {a["account_id"] for a in self._accounts.get(handle.lower(), []) if a["account_id"]}

    def _select_member(self, bioguides: list[str], day: date | None) -> str | None:
        """The only one of `bioguides`, or the only one in office on `day`: members can share a handle or a name."""
        return _get_unique(bioguides) or _get_unique(m for m in bioguides if day and self._has_term(m, day))

    def _has_term(
        self, bioguide: str, day: date | None, chamber: str | None = None, states: Iterable[str] | None = None
    ) -> bool:
        return any(
            (day is None or term["starts_on"] <= day <= term["ends_on"])
            and chamber in (None, term["chamber"])
            and (not states or term["state"] in states)
            for term in self._resolver.terms[bioguide]
        )


def _get_unique(bioguides: Iterable[str]) -> str | None:
    distinct = set(bioguides)
    return distinct.pop() if len(distinct) == 1 else None
