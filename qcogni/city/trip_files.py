"""Present a Parquet, CSV or gzipped CSV file of trips to DuckDB as one view, whatever its layout."""

import csv
import glob
import gzip
import io
import os
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice
from pathlib import Path

import duckdb

from qcogni.city.trip_columns import FIELD_OF, NAMES, find_fields, listed, plain
from qcogni.errors import InputError

#: Per file, and for a gzipped file also once unpacked. TLC's largest months are under 3 GB as CSV.
MAX_TRIP_BYTES = 8 * 10**9
MAX_PARQUET_ROWS = 100_000_000
HEADER_WITHIN_ROWS = 50
_SPARE_COLUMNS = 4  # read past the header's end, to notice rows whose values have shifted
_NOT_QUOTE_OR_NEWLINE = bytes(set(range(256)) - set(b'"\n'))

Database = duckdb.DuckDBPyConnection


class Fault(IntEnum):
    """How a CSV row fails to match its header."""

    NONE = 0
    EMPTY = 1
    SHORT = 2
    LONG = 3


@dataclass(frozen=True)
class TripFile:
    """What the view ``file`` holds.

    The view has a column for every field of ``trip_columns.NAMES``, NULL if the file lacks it, and
    ``fault``, a ``Fault``.
    """

    name: str
    columns: dict[str, str]  #: for each field that the file has, the file's own name for it
    types: dict[str, str]  #: and its DuckDB type


@contextmanager
def database() -> Iterator[Database]:
    """A private database that loads no extensions, and so has no way to reach a network."""
    with tempfile.TemporaryDirectory(prefix="qcogni-") as spill:
        config: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "enable_external_file_cache": False,
            "perfect_ht_threshold": 20,  # pairs of zones are then counted in an array, twice as fast
            "preserve_insertion_order": False,
            "temp_directory": spill,
        }
        with duckdb.connect(config=config) as db:
            db.execute("SET enable_progress_bar = false")
            yield db


@contextmanager
def opened(db: Database, file: Path) -> Iterator[TripFile]:
    """Create the view ``file``. A failure to read it within the block is refused in plain words."""
    _check_size(file.stat().st_size, file)
    with file.open("rb") as stream:
        magic = stream.read(4)
    if magic == b"PK\3\4":
        raise InputError(
            f"{file.name} is a zip archive or a workbook. Trips are Parquet, CSV or gzipped CSV."
        )
    try:
        db.execute("SET VARIABLE path = ?", [_pattern(file)])
        yield _parquet(db, file) if magic == b"PAR1" else _csv(db, file, gzipped=magic[:2] == b"\x1f\x8b")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{file.name} is damaged or cut short: {error}.") from None
    except (duckdb.ParserException, duckdb.BinderException):
        raise  # a mistake in our SQL, not in the file
    except duckdb.Error as error:
        raise InputError(f"{file.name} {_cause(str(error), parquet=magic == b'PAR1')}") from None


def _pattern(file: Path) -> str:
    """DuckDB takes patterns and URLs. This one is local and matches the file alone."""
    path = str(file.absolute())
    if os.sep == "/" and "\\" in path and glob.escape(path) != path:
        raise InputError(f"The path {path} has a backslash as well as *, ? or [. Rename the file.")
    return glob.escape(path)


def _check_size(size: int, file: Path) -> None:
    if size > MAX_TRIP_BYTES:
        raise InputError(
            f"{file.name} holds more than {MAX_TRIP_BYTES / 1e9:g} GB, the limit for a trips file."
        )


def _cause(message: str, *, parquet: bool) -> str:
    line = re.search(r"CSV Error on Line: (\d+)", message)
    where = f" on line {line[1]}" if line else ""
    if "quoted new lines" in message:
        return f"has a quotation mark{where} that is not closed there."
    if "Invalid unicode" in message:
        return f"has a character{where} that is not UTF-8. Save it as CSV UTF-8."
    if "Maximum line size" in message:
        return f"has an overlong row{where}. Look for a quotation mark that is never closed."
    detail = message.splitlines()[0][:200]
    return f"is a damaged or incomplete Parquet file ({detail})." if parquet else f"cannot be read: {detail}"


def _create_view(db: Database, reader: str, width: int, fields: dict[str, int], fault: str) -> None:
    """Columns go by position, so that no text from the file becomes SQL."""
    columns = (f"c{fields[field]} AS {field}" if field in fields else f"NULL AS {field}" for field in NAMES)
    db.execute(
        f"CREATE OR REPLACE TEMP VIEW file AS SELECT {', '.join(columns)}, {fault} AS fault "
        f"FROM {reader} AS source({', '.join(f'c{position}' for position in range(width))})"
    )


def _parquet(db: Database, file: Path) -> TripFile:
    [(rows,)] = db.execute("SELECT num_rows FROM parquet_file_metadata(getvariable('path'))").fetchall()
    if rows > MAX_PARQUET_ROWS:
        raise InputError(f"{file.name} has {rows:,} rows, and the limit is {MAX_PARQUET_ROWS:,}.")
    reader = "read_parquet(getvariable('path'), hive_partitioning = false)"
    header, types, *_ = zip(*db.execute(f"DESCRIBE FROM {reader}").fetchall(), strict=True)
    fields = find_fields(header, file.name)
    _create_view(db, reader, len(header), fields, fault=str(Fault.NONE))
    return TripFile(
        file.name,
        columns={field: header[position] for field, position in fields.items()},
        types={field: types[position] for field, position in fields.items()},
    )


def _csv(db: Database, file: Path, *, gzipped: bool) -> TripFile:
    with gzip.open(file) if gzipped else file.open("rb") as stream:
        start = stream.read(1 << 16).decode("utf-8-sig", errors="replace")
        skip, delimiter, header = _find_header(start, file.name)
        fields = find_fields(header, file.name)
        _check_whole(stream, file, skip)

    named = max(position for position, name in enumerate(header) if name.strip()) + 1
    width = len(header) + _SPARE_COLUMNS
    # With this nullstr an empty value stays '', and NULL means that the row ended before the column.
    reader = f"""read_csv(
        getvariable('path'), auto_detect = false, header = false, skip = {skip}, delim = '{delimiter}',
        quote = '"', escape = '"', strict_mode = false, null_padding = true, nullstr = chr(1),
        compression = '{"gzip" if gzipped else "none"}', hive_partitioning = false,
        columns = {{{", ".join(f"c{position}: 'VARCHAR'" for position in range(width))}}})"""
    used = sorted({0, *fields.values()})
    spare = range(len(header), width)
    # A value is known to be whole only if another follows it: a cut turns zone 236 into zone 23.
    fault = f"""CASE
        WHEN {" AND ".join(_is_blank(position) for position in used)} THEN {Fault.EMPTY}
        WHEN c{min(used[-1] + 1, named - 1)} IS NULL THEN {Fault.SHORT}
        WHEN NOT ({" AND ".join(_is_blank(position) for position in spare)}) THEN {Fault.LONG}
        ELSE {Fault.NONE} END"""
    _create_view(db, reader, width, fields, fault)
    return TripFile(
        file.name,
        columns={field: header[position].strip() for field, position in fields.items()},
        types=dict.fromkeys(fields, "VARCHAR"),
    )


def _check_whole(stream: io.BufferedIOBase, file: Path, skip: int) -> None:
    """Catch what DuckDB lets pass: a wrong gzip checksum, and an open quote that swallows the rows after it."""
    stream.seek(0)
    lines, open_quote = 0, b""
    while chunk := stream.read(1 << 22):
        _check_size(stream.tell(), file)
        marks = (open_quote + chunk.translate(None, _NOT_QUOTE_OR_NEWLINE)).replace(b'""', b"")
        for unpaired in re.finditer(b'"\n', marks):
            line = lines + marks.count(b"\n", 0, unpaired.end())
            if line > skip:
                raise InputError(f"{file.name} has a quotation mark on line {line} that is not closed there.")
        lines += marks.count(b"\n")
        open_quote = b'"' if marks.endswith(b'"') else b""


def _is_blank(position: int) -> str:
    return rf"coalesce(c{position} < '!' AND regexp_full_match(c{position}, '\s*'), true)"


def _find_header(start: str, name: str) -> tuple[int, str, list[str]]:
    """The row that names most TLC columns: its number, its delimiter and its cells.

    DuckDB's sniffer goes by the widths of rows, and TLC's rows are often wider than their header.
    """
    if "\0" in start:
        raise InputError(f"{name} is neither Parquet nor CSV in UTF-8. Save a table of trips as CSV UTF-8.")
    rows = [
        (number, delimiter, cells)
        for delimiter in ",;\t|"
        for number, cells in enumerate(
            islice(csv.reader(io.StringIO(start, newline=""), delimiter=delimiter), HEADER_WITHIN_ROWS), 1
        )
    ]
    known = [len({FIELD_OF[key] for key in map(plain, cells) if key in FIELD_OF}) for *_, cells in rows]
    if not any(known):
        if not start.strip():
            raise InputError(f"The trips file {name} is empty.")
        first_line = listed(start.strip().splitlines()[:1])
        raise InputError(
            f"{name} is not a table of TLC trips: none of its first {HEADER_WITHIN_ROWS} rows names columns "
            f"such as pickup_datetime or PULocationID. It starts with {first_line!r}."
        )
    return rows[known.index(max(known))]
