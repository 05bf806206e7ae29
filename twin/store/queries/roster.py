"""The date range that the member files cover."""

from datetime import date

from twin.store.database import Store


def find_last_roster_date(store: Store) -> date | None:
    """The day before the last House term on file ends. Puerto Rico's four-year term is excluded."""
    sql = "select max(ends_on) - 1 as day from terms where chamber = 'house' and state is distinct from 'PR'"
    return store.query_rows(sql)[0]["day"]
