"""Named JSON values that persist between commands, such as the workspace's embedder."""

import json
from typing import Any

from twin.store.database import Store
from twin.store.versions import open_tracked_transaction


def load_state(store: Store, name: str) -> Any:
    rows = store.query_rows("select value::text as value from memory where name = $name", name=name)
    return json.loads(rows[0]["value"]) if rows else None


def save_state(store: Store, name: str, value: Any) -> None:
    if load_state(store, name) != value:
        with open_tracked_transaction(store, {"memory"}) as connection:
            connection.execute("insert or replace into memory values (?, ?)", [name, json.dumps(value)])
