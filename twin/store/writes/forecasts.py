"""The track record's forecasts. None includes a user's own count or text."""

from typing import Any

import pyarrow as pa

from twin.store.database import Store
from twin.store.versions import open_tracked_transaction


def save_forecast(store: Store, forecast: dict[str, Any]) -> None:
    with open_tracked_transaction(store, {"forecasts"}) as connection:
        connection.register("new_forecast", pa.Table.from_pylist([forecast]))
        connection.execute("insert into forecasts by name select *, now() as made_at from new_forecast")


def list_forecasts(store: Store, bill_id: str | None = None) -> list[dict[str, Any]]:
    """Oldest first."""
    return store.query_rows(
        "from forecasts where $bill is null or bill_id = $bill order by made_at, rowid", bill=bill_id
    )
