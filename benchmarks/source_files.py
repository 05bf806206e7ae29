"""Real files of every keyless source, renumbered and dated for a mirror that `twin update` reads today."""

import io
import json
import re
import tarfile
import zipfile
from collections import defaultdict
from datetime import date, timedelta
from itertools import cycle
from pathlib import Path

from ingest.identifiers.congresses import get_congress, get_session_year, get_start_date
from tests.support import native, real_mirror

RELEASES_PER_DAY = 140
"""About 50,000 releases a year."""
_SAMPLE_CONGRESS, _SAMPLE_ISSUE = 117, "CREC-2005-07-20"


class SourceFiles:
    """Adds files to `files`, a mirror's map of URL paths. Each `publish_` method also updates the source's index."""

    def __init__(self, files: dict, data_directory: Path) -> None:
        self.files, self._native_directory = files, data_directory / "native"
        self._data_directory = data_directory
        self._lastmods = defaultdict[str, dict[str, str]](dict)
        self._rollcall_counts = defaultdict[tuple[str, int, int], int](int)
        self._bill_paths: list[str] = []
        files |= real_mirror.load_member_files(data_directory)

    def publish_bills(self, congress: int) -> None:
        """All bills of `_SAMPLE_CONGRESS` as those of `congress`, in zips and as single files."""
        year_offset, directories = 2 * (congress - _SAMPLE_CONGRESS), defaultdict[str, list[str]](list)
        with tarfile.open(self._data_directory / f"bulk/billstatus-{_SAMPLE_CONGRESS}.tar.xz") as archive:
            for entry in archive:
                content = archive.extractfile(entry).read().replace(b"<congress>117<", b"<congress>%d<" % congress)
                for year in (2023, 2022, 2021):
                    content = content.replace(b">%d-" % year, b">%d-" % (year + year_offset))
                bill_type = re.search(r"117([a-z]+)", entry.name)[1]
                path = f"/bulkdata/BILLSTATUS/{congress}/{bill_type}/{entry.name.replace('117', str(congress), 1)}"
                self.files[path] = content
                directories[bill_type].append(path)
        for bill_type, paths in directories.items():
            with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                for path in paths:
                    archive.writestr(path.rpartition("/")[2], self.files[path])
            directory = f"/bulkdata/BILLSTATUS/{congress}/{bill_type}"
            self.files[f"{directory}/BILLSTATUS-{congress}-{bill_type}.zip"] = buffer.getvalue()
            self._list_bills(paths, get_start_date(congress))
            self._bill_paths += paths

    def publish_actions(self, day: date, count: int) -> None:
        """A new action on each of `count` published bills."""
        action = native.build_actions((day, f"Committee Hearings Held on {day:%B %d}.")).encode()
        paths = self._bill_paths[day.day :: len(self._bill_paths) // count][:count]
        for path in paths:
            self.files[path] = self.files[path].replace(b"<actions>", b"<actions>" + action, 1)
        self._list_bills(paths, day)

    def publish_rollcalls(self, chamber: str, day: date, count: int) -> None:
        """The next `count` roll calls of the session, all held on `day` and copies of one real roll call."""
        congress = get_congress(day)
        session = 1 if day < get_start_date(congress, 2) else 2
        first_number = self._rollcall_counts[chamber, congress, session] + 1
        self._rollcall_counts[chamber, congress, session] += count
        numbers, year = range(first_number, first_number + count), get_session_year(congress, session)
        if chamber == "house":
            sample = (self._native_directory / "house-clerk/2025-roll190.xml").read_bytes()
            for number in numbers:
                fields = {"rollcall-num": number, "action-date": f"{day:%d-%b-%Y}", "session": session}
                self.files[f"/evs/{year}/roll{number:03d}.xml"] = _set_fields(sample, congress=congress, **fields)
            self.files[f"/evs/{year}/index.asp"] = f'<a href="vote.asp?rollnumber={numbers[-1]}"></a>'
            return
        sample = (self._native_directory / "senate/vote_119_2_00231.xml").read_bytes()
        for number in numbers:
            fields = {"vote_number": number, "vote_date": f"{day:%B %d, %Y},  02:54 PM", "session": session}
            path = native.format_senate_path(number, congress, session)
            self.files[path] = _set_fields(sample, congress=congress, **fields)
        menu_path = f"/legislative/LIS/roll_call_lists/vote_menu_{congress}_{session}.xml"
        self.files[menu_path] = native.build_senate_menu(*range(numbers[-1], 0, -1))

    def publish_issue(self, day: date) -> None:
        """The sample issue of the Record as that of `day`, with current members as its speakers."""
        members = cycle(json.loads(self.files[native.LEGISLATORS_PATH.format("current")]))
        bioguides = defaultdict[bytes, bytes](lambda: next(members)["id"]["bioguide"].encode())
        package = (self._native_directory / f"record/{_SAMPLE_ISSUE}.zip").read_bytes()
        for path, content in native.unpack_record_issue(package).items():
            dated_content = content.replace(_SAMPLE_ISSUE[5:].encode(), str(day).encode())
            self.files[path.replace(_SAMPLE_ISSUE[5:], str(day))] = re.sub(
                rb'(?<=bioGuideId=")\w+', lambda match: bioguides[match[0]], dated_content
            )
        self._update_sitemap(f"/sitemap/CREC_{day.year}_sitemap.xml", {f"CREC-{day}": str(day)})

    def publish_releases(self, day: date) -> None:
        """Append `RELEASES_PER_DAY` releases to the month's file."""
        lines = (self._native_directory / "press/2024-11.jsonl").read_text().splitlines()
        path = f"/dwillis/congress-press/main/data/{day.year}/{day:%Y-%m}.jsonl"
        start = day.toordinal() * RELEASES_PER_DAY
        releases = (json.loads(lines[index % len(lines)]) for index in range(start, start + RELEASES_PER_DAY))
        self.files[path] = self.files.get(path, "") + "".join(
            json.dumps(release | {"url": f"{release['url']}?{day}", "date": str(day)}) + "\n" for release in releases
        )

    def publish_posts(self, day: date) -> None:
        """A real day of the congresstweets archive, as new posts of `day`."""
        content = (self._native_directory / "congresstweets/2020-10-01.json").read_bytes()
        content = content.replace(b"2020-10-01T", f"{day}T".encode()).replace(b'"id":"13', b'"id":"%d' % (20 + day.day))
        self.files[f"/alexlitel/congresstweets/master/data/{day}.json"] = content

    def publish_schedule(self, day: date) -> None:
        """The House floor schedule of the week of `day`, as revised on `day`."""
        monday = day - timedelta(days=day.weekday())
        content = (self._data_directory / "agenda/20260914.xml").read_text().replace("2026-09-14", str(monday))
        self.files[f"/billsthisweek/{monday:%Y%m%d}/{monday:%Y%m%d}.xml"] = content.replace("2026-09-08", str(day))

    def _list_bills(self, paths: list[str], day: date) -> None:
        lastmods_by_sitemap = defaultdict[str, dict[str, str]](dict)
        for path in paths:
            congress, bill_type = path.split("/")[3:5]
            sitemap_path = f"/sitemap/bulkdata/BILLSTATUS/{congress}{bill_type}/sitemap.xml"
            lastmods_by_sitemap[sitemap_path][path[1:]] = f"{day}T00:00:00.000Z"
        for sitemap_path, lastmods in lastmods_by_sitemap.items():
            self._update_sitemap(sitemap_path, lastmods)

    def _update_sitemap(self, path: str, lastmods: dict[str, str]) -> None:
        self._lastmods[path] |= lastmods
        self.files[path] = native.build_sitemap(self._lastmods[path])


def _set_fields(xml: bytes, **fields: object) -> bytes:
    """`xml` with the text of the first element of each name in `fields` replaced."""
    for name, value in fields.items():
        xml = re.sub(rf"(?<=<{name}>)[^<]*".encode(), str(value).encode(), xml, count=1)
    return xml
