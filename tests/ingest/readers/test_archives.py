import gzip
import io
import tarfile
import zipfile

import pytest

import twin
from tests.support import native
from tests.support.store import export_rows

BILLS = {f"bills/{n}.xml": native.build_billstatus(n) for n in (1, 2)}
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


def build_tar(files, mode="w:xz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content.encode() if isinstance(content, str) else content))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "build_archive"),
    [
        ("a.zip", native.build_zip),
        ("a.tar.xz", build_tar),
        ("A.TGZ", lambda files: build_tar(files, "w:gz")),
        ("a.tar", lambda files: build_tar({"inner.zip": native.build_zip(files)}, "w")),
    ],
)
def test_malformed_entry_is_reported_and_other_entries_are_stored(empty, load, name, build_archive):
    other_entries = {"../bad.xml": "<billStatus>", "README.md": "Hello", "__MACOSX/._1.xml": "\0"}
    row = load(empty, build_archive(BILLS | other_entries), name)
    assert "1 file(s)" in row["error"]
    assert "../bad.xml: it is not valid XML" in row["error"]
    assert [bill["bill_id"] for bill in export_rows(empty, "bills")] == ["119-HR-1", "119-HR-2"]


def test_gzip_file_is_imported(empty, load):
    assert load(empty, gzip.compress(native.build_billstatus().encode()), "a.xml.gz")["added"] == 1


def test_record_issue_is_imported_from_a_directory(empty, tmp_path):
    issue = native.build_record_issue("CREC-2026-03-02", f"  Mr. MADEUP of Maine. {native.SPEECH}")
    zipfile.ZipFile(io.BytesIO(issue)).extractall(tmp_path / "record")
    result = twin.import_files(empty, tmp_path / "record")
    assert (result.summary["added"], result.summary["notes"]) == (1, [])


@pytest.mark.parametrize(
    ("name", "content", "expected_message"),
    [
        ("a.zip", lambda: native.build_zip(BILLS | {"z.csv": bytes(64 << 20)}), "expands past"),
        ("a.tar.bz2", lambda: build_tar(BILLS | {"z.txt": bytes(40 << 20)}, "w:bz2"), "expands past"),
        ("a.csv.gz", lambda: gzip.compress(bytes(64 << 20)), "expands past"),
        ("a.xlsx", lambda: native.build_zip({"xl/workbook.xml": bytes(64 << 20)}), "expands past"),
        ("a.tar.xz", lambda: build_tar(BILLS)[:-80], "cut short"),
        ("a.zip", lambda: b"<html>Error</html>", "not an archive"),
        ("a.zip", lambda: native.build_zip({"a.txt": "x"}), "holds no file"),
        ("a.xlsx", lambda: b"not a workbook", "as a workbook"),
        ("a.xml", lambda: f'<!DOCTYPE a [<!ENTITY e0 "x">{ENTITIES}]><a>&e9;</a>', "XML entities"),
        ("a.xml", lambda: '<!DOCTYPE a [<!ENTITY e SYSTEM "a.xml">]><a>&e;</a>', "XML entities"),
        ("a.xml", lambda: "<xml>Error sanitizing file</xml>", "error page"),
        ("a.xml", lambda: native.build_house_vote("x"), "unexpected value"),
        ("a.json", lambda: "[" * 100_000, "cannot be read"),
    ],
)
def test_corrupt_or_oversized_file_stores_no_rows(empty, load, name, content, expected_message):
    assert expected_message in load(empty, content(), name)["error"]
    assert twin.status(empty).summary["bills"] == 0


@pytest.mark.parametrize(("name", "size", "limit"), [("a.xml", 1 << 28, "128 MiB"), ("a.csv", 1 << 31, "1 GiB")])
def test_file_over_its_size_limit_is_rejected(empty, tmp_path, name, size, limit):
    with (tmp_path / name).open("wb") as file:
        file.truncate(size)
    assert limit in twin.import_files(empty, tmp_path / name).rows[0]["error"]


def test_record_issues_are_imported_from_a_compressed_tar(empty, load):
    files = {}
    for issue in ("CREC-2026-03-02", "CREC-2026-03-03"):
        package = native.build_record_issue(issue, f"  Mr. MADEUP of Maine. {native.SPEECH}")
        archive = zipfile.ZipFile(io.BytesIO(package))
        files |= {name: archive.read(name) for name in archive.namelist()}
    assert load(empty, build_tar(files), "issues.tar.xz")["added"] == 2
