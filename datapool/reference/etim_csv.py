"""The ZIP of CSV files in which ETIM International publishes a release."""

import csv
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from datapool.errors import UnreadableFile
from datapool.reference.etim import LIST, LOGICAL, NUMBER, RANGE, ClassFeature, EtimClass

# ETIM 10 unpacks to 19 MB.
MAX_UNPACKED_BYTES = 200 * 1024**2
# The columns that are read, of each file that is needed.
TABLES = {
    "ETIMARTCLASS": ("ARTCLASSID", "ARTCLASSDESC"),
    "ETIMFEATURE": ("FEATUREID", "FEATUREDESC"),
    "ETIMVALUE": ("VALUEID", "VALUEDESC"),
    "ETIMUNIT": ("UNITOFMEASID", "UNITDESC"),
    "ETIMARTCLASSFEATUREMAP": (
        "SORTNR",
        "ARTCLASSFEATURENR",
        "ARTCLASSID",
        "FEATUREID",
        "FEATURETYPE",
        "UNITOFMEASID",
    ),
    "ETIMARTCLASSFEATUREVALUEMAP": ("ARTCLASSFEATURENR", "VALUEID"),
}

_NUMBER = r"(?:([0-9]{1,2})(?:[._]([0-9]))?(?![0-9])|(DYNAMIC))"
_AS_PUBLISHED = "Add the CSV release as ETIM International publishes it, in English."


class Release:
    def __init__(self, file: IO[bytes]) -> None:
        try:
            with ZipFile(file) as self._archive:
                self._find_tables()
                self.feature_names = self._names("ETIMFEATURE")
                self.value_names = self._names("ETIMVALUE")
                self.classes = self._classes()
        # zipfile raises RuntimeError for a password, and for a compression that it lacks.
        except BadZipFile, zlib.error, EOFError, RuntimeError:
            raise UnreadableFile(f"The ZIP file is damaged, or has a password. {_AS_PUBLISHED}") from None

    def number(self, file_name: str, given: str | None) -> str:
        """The tables do not hold it."""
        if given:
            found = re.fullmatch(rf"(?:ETIM[-_ ]?)?{_NUMBER}", given.strip(), re.IGNORECASE)
        else:
            names = "\n".join([file_name, *(member.filename for member in self._members.values())])
            found = re.search(rf"ETIM[-_ ]?{_NUMBER}", names, re.IGNORECASE)
        if not found:
            raise UnreadableFile(
                "This is an ETIM release, but which one is not clear. Give its number, such as 10.0, "
                "with --release or in the form, or name the file like ETIM-10.0.zip."
            )
        return "DYNAMIC" if found[3] else f"{int(found[1])}.{found[2] or 0}"

    def _find_tables(self) -> None:
        members = {PurePosixPath(one.filename.upper()).name: one for one in self._archive.infolist()}
        if missing := [f"{table}.csv" for table in TABLES if f"{table}.CSV" not in members]:
            raise UnreadableFile(f"This ZIP file is no ETIM release: it lacks {missing[0]}. {_AS_PUBLISHED}")
        self._members = {table: members[f"{table}.CSV"] for table in TABLES}
        if sum(member.file_size for member in self._members.values()) > MAX_UNPACKED_BYTES:
            raise UnreadableFile(f"It unpacks to over {MAX_UNPACKED_BYTES:,} bytes. {_AS_PUBLISHED}")

    def _names(self, table: str) -> dict[str, str]:
        return {row[0]: row[1] for row in self._rows(table)}

    def _classes(self) -> dict[str, EtimClass]:
        classes = {code: EtimClass(name, {}) for code, name in self._rows("ETIMARTCLASS")}
        units, links = self._names("ETIMUNIT"), {}
        in_order = sorted(self._rows("ETIMARTCLASSFEATUREMAP"), key=lambda row: row[0].zfill(9))
        try:
            for _, link, class_code, code, feature_type, unit in in_order:
                if feature_type not in (LIST, NUMBER, LOGICAL, RANGE):
                    raise KeyError(feature_type)
                links[link] = ClassFeature(feature_type, units[unit] if unit else None, set())
                classes[class_code].features[code] = links[link]
            for link, value in self._rows("ETIMARTCLASSFEATUREVALUEMAP"):
                links[link].values.add(value)
        except KeyError as unknown:
            raise UnreadableFile(
                f"The tables refer to {str(unknown)[:40]}, but do not define it. {_AS_PUBLISHED}"
            ) from None
        if not links:
            raise UnreadableFile(f"The release has no classes with features. {_AS_PUBLISHED}")
        return classes

    def _rows(self, table: str) -> Iterator[list[str]]:
        with io.TextIOWrapper(self._archive.open(self._members[table]), "utf-16-le", newline="") as text:
            rows = csv.reader(text, delimiter=";", quoting=csv.QUOTE_NONE)
            try:
                header = [name.strip("\ufeff ") for name in next(rows, [])]
                places = [header.index(column) for column in TABLES[table]]
                yield from ([row[place].strip() for place in places] for row in rows if row)
            except ValueError, IndexError, csv.Error:
                raise UnreadableFile(
                    f"{table}.csv is not UTF-16 with the columns {';'.join(TABLES[table])} "
                    f"on line {rows.line_num or 1}. {_AS_PUBLISHED}"
                ) from None
