"""Serialize a memo as Markdown."""

import re

from twin.phrases import remove_control_characters
from twin.render.memo.content import Memo, Paragraph

_SPECIAL_CHARACTERS = re.compile(r"[\\`*_\[\]<>|~#$]|&(?=#?\w+;)")


def serialize_markdown(memo: Memo) -> bytes:
    blocks = [f"# {_escape_text(memo.title)}", _escape_text(memo.subtitle)]
    blocks += [f"> {_escape_text(notice)}" for notice in memo.notices]
    blocks.append(f"**{_escape_text(memo.conclusion)}**")
    for section in memo.sections:
        blocks += [f"## {_escape_text(section.heading)}", *map(_format_paragraph, section.paragraphs)]
        if section.table:
            header, *rows = ([*map(_escape_text, row)] for row in section.table)
            alignments = ["---", *["---:"] * (len(header) - 1)]
            blocks.append("\n".join(f"| {' | '.join(row)} |" for row in (header, alignments, *rows)))
        if section.items:
            blocks.append("\n".join(f"{i}. {_format_paragraph(item)}" for i, item in enumerate(section.items, 1)))
    blocks.append(f"*{_escape_text(memo.footer)}*")
    return ("\n\n".join(blocks) + "\n").encode()


def _format_paragraph(paragraph: Paragraph) -> str:
    return f"**{_escape_text(paragraph.label)}** {_escape_text(paragraph.text)}"


def _escape_text(text: str) -> str:
    """Return `text` on one line, with a backslash before each character that could start markup."""
    return _SPECIAL_CHARACTERS.sub(r"\\\g<0>", " ".join(remove_control_characters(text).split()))
