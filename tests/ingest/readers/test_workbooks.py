import io
import zipfile

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from ingest.errors import IngestError
from ingest.readers import workbooks
from ingest.readers.documents import Document
from ingest.readers.sparse_sheets import compact_workbook
from ingest.whip_counts.reader import read_count
from tests.support import native

ROWS = [["Name", "", "Position"], ["Alder Madeup", "", "yes"]]


def build_xlsx(*outlier_cells):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in ROWS:
        workbook.active.append([cell or None for cell in row])
    for row_number, column_number in outlier_cells:
        workbook.active.cell(row_number, column_number, "outlier")
    workbook.save(buffer)
    return buffer.getvalue()


def build_ods(outlier_cell):
    def format_row(cells, prefix=""):
        text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        xml = "".join(text.format(cell) if cell else "<table:table-cell/>" for cell in cells)
        return f"<table:table-row>{prefix}{xml}</table:table-row>"

    gap = f'<table:table-cell table:number-columns-repeated="{outlier_cell[1] - 1}"/>'
    content = (
        '<office:document-content><table:table table:name="Sheet">'
        + "".join(map(format_row, ROWS))
        + f'<table:table-row table:number-rows-repeated="{outlier_cell[0] - 3}">'
        + f"{gap}</table:table-row>"
        + format_row(["outlier"], gap)
        + "</table:table></office:document-content>"
    )
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return native.build_zip({"mimetype": mimetype, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


@pytest.mark.parametrize("outlier_cell", [(1_000_000, 4), (1_000_000, 16_384), (5_000, 16_384)])
@pytest.mark.parametrize(("file_name", "build_content"), [("a.xlsx", build_xlsx), ("a.ods", build_ods)])
def test_outlier_cell_does_not_allocate_a_dense_sheet(tmp_path, file_name, build_content, outlier_cell):
    content = build_content(outlier_cell)
    compacted = CalamineWorkbook.from_filelike(compact_workbook(zipfile.ZipFile(io.BytesIO(content))))
    sheet = compacted.get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.height * sheet.width < 10_000
    (rows,) = workbooks.read_sheets(Document.from_bytes(file_name, content))
    assert ([row[:3] for row in rows[:2]], rows[-1][-1]) == (ROWS, "outlier")
    (tmp_path / file_name).write_bytes(content)
    assert [(e.name, e.position) for e in read_count(tmp_path / file_name)] == [("Alder Madeup", "yes")]


def test_sheet_that_is_sparse_after_compaction_is_rejected():
    content = build_xlsx(*((number, number) for number in range(4, 2500)))
    with pytest.raises(IngestError, match="scattered over 2,498 rows"):
        list(workbooks.read_sheets(Document.from_bytes("a.xlsx", content)))
