"""Notes and errors as pages show them."""

import ast
import re
from pathlib import Path

import pytest

import twin
from twin.render.page_messages import format_page_message


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("It is 99 days old. Run `twin update`.", "It is 99 days old. Update the data from the Data page."),
        (
            "None exists. Run `twin update --congress 116`.",
            "None exists. Load Congress 116 from the Data page.",
        ),
        ("No summary of H.R. 5 exists. Pass --text FILE for better questions.", "No summary of H.R. 5 exists."),
        ("It did not exist. Choose a later --as-of.", "It did not exist. Choose a later date."),
        ("'--text' is not a date. Write it as YYYY-MM-DD.", "'--text' is not a date. Write it as YYYY-MM-DD."),
        (
            "'Lee' fits 2 members. Add a state, or give an id:\n  L000551  Barbara Lee",
            "'Lee' fits 2 members. Add a state:\n  Barbara Lee",
        ),
    ],
)
def test_advice_names_a_page_or_is_omitted(message, expected):
    assert format_page_message(message) == expected


def test_no_message_of_a_workflow_keeps_a_command_or_an_option():
    root, pattern = Path(twin.__file__).parent, re.compile(r"`twin |twin (update|import)| --[a-z]")
    messages = [
        "".join(getattr(part, "value", "") if isinstance(part, ast.Constant) else "117" for part in parts)
        for layer in ("workflows", "models", "store")
        for path in (root / layer).rglob("*.py")
        if pattern.search(source := path.read_text())
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.JoinedStr)
        for parts in [node.values]
    ]
    messages = [message for message in messages if pattern.search(message)]
    assert len(messages) > 30
    assert [text for text in map(format_page_message, messages) if pattern.search(text)] == []
