"""Serialize a memo as a Word document that uses the built-in styles."""

import io
import re
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Inches, Pt

from twin.phrases import remove_control_characters
from twin.render.memo.content import Memo, Paragraph

# Style name -> (font size, space before, space after), in points.
_STYLE_SIZES = {
    "Normal": (10, 0, 3),
    "Title": (16, 0, 4),
    "Heading 1": (12, 8, 2),
    "List Number": (10, 0, 3),
    "Caption": (8, 8, 0),
}


def serialize_word(memo: Memo) -> bytes:
    document = _create_document(_clean_text(memo.title))
    document.add_heading(_clean_text(memo.title), 0)
    document.add_paragraph(_clean_text(memo.subtitle))
    for text in (*memo.notices, memo.conclusion):
        document.add_paragraph().add_run(_clean_text(text), "Strong")
    for section in memo.sections:
        document.add_heading(_clean_text(section.heading), 1)
        for paragraph in section.paragraphs:
            _add_paragraph(document, paragraph, "Normal")
        if section.table:
            _add_table(document, section.table)
        for item in section.items:
            _add_paragraph(document, item, "List Number")
    document.add_paragraph(_clean_text(memo.footer), "Caption")
    document.save(file := io.BytesIO())
    return file.getvalue()


def _create_document(title: str) -> Document:
    document = docx.Document()
    page, properties = document.sections[0], document.core_properties
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Inches(0.8)
    properties.title, properties.author, properties.comments = title[:255], "", ""  # 255 is the format's limit
    properties.created = properties.modified = datetime.now(UTC)
    for name, sizes in _STYLE_SIZES.items():
        style = document.styles[name]
        style.font.size, style.paragraph_format.space_before, style.paragraph_format.space_after = map(Pt, sizes)
        style.paragraph_format.line_spacing = 1
    document.styles["Normal"].font.name = "Calibri"
    document.styles["Caption"].font.bold = False
    return document


def _add_paragraph(document: Document, paragraph: Paragraph, style: str) -> None:
    element = document.add_paragraph(style=style)
    element.add_run(_clean_text(paragraph.label), "Strong")
    element.add_run(f" {_clean_text(paragraph.text)}")


def _add_table(document: Document, rows: list[list[str]]) -> None:
    table = document.add_table(len(rows), len(rows[0]), "Light List Accent 1")
    for row, texts in zip(table.rows, rows, strict=True):
        for index, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            cell.text = _clean_text(text)
            cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT if index else WD_ALIGN_PARAGRAPH.LEFT


def _clean_text(text: str) -> str:
    """Remove the characters that XML forbids."""
    return re.sub("[\ufffe\uffff]", "", remove_control_characters(text))
