"""SQL that turns a trip file's values into numbers and times, without guessing.

A *reading* is one way to understand a whole column, such as "day first". It is used only if it reads every
value, and if no other reading that also does so gives a different answer.
"""

from collections.abc import Callable, Sequence

from qcogni.city.trip_files import Database, Fault, TripFile
from qcogni.errors import InputError

#: From a column's name to the SQL for its value, which is NULL where the text cannot be read.
Reading = Callable[[str], str]

_MISSING = r"('', 'NA', 'N/A', '#N/A', 'NAN', 'NAT', 'NULL', 'NONE', '\N')"
_CLOCKS = (" %H:%M:%S", " %I:%M:%S %p", " %H:%M", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S.%f %p", "")
_PLAIN_DATES = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d-%b-%y", "%d-%b-%Y"),
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d"),
)
_MONTH_FIRST = ("%m/%d/%y", "%m/%d/%Y", "%m-%d-%y", "%m-%d-%Y")
_DAY_FIRST = ("%d/%m/%y", "%d/%m/%Y", "%d-%m-%y", "%d-%m-%Y", "%d.%m.%y")
_SHORT_YEAR_FIRST = ("%y/%m/%d", "%y-%m-%d")
_TLC = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
_WITH_OFFSET = _TLC + r"(\.\d+)?(Z| UTC|[+-]\d\d(:?\d\d)?)"
_OPEN_DATA = r"\d\d/\d\d/\d{4} \d\d?:\d\d:\d\d [AP]M"


def is_numeric(sql_type: str) -> bool:
    return sql_type.endswith(("INT", "INTEGER", "FLOAT", "DOUBLE")) or sql_type.startswith("DECIMAL")


def is_given(column: str) -> str:
    """SQL that is true unless the value is empty or a word for "missing"."""
    return f"coalesce({_text(column)} NOT IN {_MISSING}, false)"


def place(file: TripFile, field: str) -> str:
    """SQL for a coordinate or zone ID. They are all under 1,000, so a comma can only be a decimal comma."""
    sql_type = file.types.get(field, "INTEGER")
    if "INT" in sql_type and is_numeric(sql_type):
        return field
    if is_numeric(sql_type):
        return f"nullif({field}::DOUBLE, 'nan'::DOUBLE)"
    respelled = f"try_cast(translate({_text(field)}, ',−', '.-') AS DOUBLE)"
    return f"nullif(coalesce(try_cast({field}::VARCHAR AS DOUBLE), {respelled}), 'nan'::DOUBLE)"


def miles(db: Database, file: TripFile) -> str:
    """SQL for the metered distance of the rows in the table ``near``."""
    if is_numeric(file.types.get("miles", "DOUBLE")):
        return "miles::DOUBLE"
    readings = _that_read_all(db, file, ["miles"], [_with_point, _with_comma], "a number of miles")
    if value := _disputed(db, ["miles"], readings):
        raise InputError(
            f"In {file.name}, the comma in the {file.columns['miles']} {value!r} could mark decimals or "
            "thousands. Save the file with decimal points."
        )
    return readings[0]("miles")


def times(db: Database, file: TripFile) -> list[str]:
    """SQL for the pickup and drop-off times of the rows in the table ``near``, in New York local time."""
    types = {field: file.types.get(field, "TIMESTAMP") for field in ("pickup_time", "dropoff_time")}
    as_text = [field for field, sql_type in types.items() if not sql_type.startswith("TIMESTAMP")]
    reading = _time_reading(db, file, as_text) if as_text else str

    def local(field: str) -> str:
        if field in as_text:
            return reading(field)
        return _in_new_york(field) if types[field].endswith("TIME ZONE") else f"{field}::TIMESTAMP"

    return [local(field) for field in types]


def _time_reading(db: Database, file: TripFile, fields: list[str]) -> Reading:
    if not _first_value(db, fields, lambda field: _fails(_dated(), field)):
        return _dated()
    month_first, *others = (_dated(dates) for dates in (_MONTH_FIRST, _DAY_FIRST, _SHORT_YEAR_FIRST))
    expected = "a date and time such as 2022-10-15 08:30:00"
    readings = _that_read_all(db, file, fields, [month_first, *others], expected)
    value = _disputed(db, fields, readings)
    if value is None:
        return readings[0]
    # NYC Open Data's own spelling, which has the month first.
    if month_first in readings and not _first_value(
        db,
        fields,
        lambda field: f"{is_given(field)} AND NOT regexp_full_match({_text(field)}, '{_OPEN_DATA}')",
    ):
        return month_first
    raise InputError(
        f"In {file.name}, the date {value!r} can be read in more than one order, and no other row tells "
        "the day from the month. Save the dates as YYYY-MM-DD."
    )


def _text(column: str) -> str:
    return rf"upper(trim(regexp_replace({column}::VARCHAR, '[\s\pZ]+', ' ', 'g')))"


def _in_new_york(instant: str) -> str:
    return f"timezone('America/New_York', {instant})"


def _dated(dates: Sequence[str] = ()) -> Reading:
    """The reading that takes ``dates`` as well as the spellings that have only one meaning."""

    def parsed(text: str, spellings: Sequence[str]) -> str:
        time = f"try_strptime({text}, {[date + clock for date in spellings for clock in _CLOCKS]})"
        return (
            f"nullif(greatest({time}, TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01')"  # %Y takes "15" too
        )

    def reading(column: str) -> str:
        # Only TLC's own spelling is cast: a cast to TIMESTAMP ignores "PM" and offsets.
        text = rf"regexp_replace(replace({_text(column)}, ',', ''), '(\d)T(\d)', '\1 \2')"
        text = rf"regexp_replace({text}, '(\.\d{{6}})\d+', '\1')"
        instant = _in_new_york(f"try_cast({text} AS TIMESTAMPTZ)")
        return f"""CASE
            WHEN regexp_full_match({column}::VARCHAR, '{_TLC}') THEN try_cast({column}::VARCHAR AS TIMESTAMP)
            WHEN regexp_full_match({text}, '{_WITH_OFFSET}') THEN {instant}
            ELSE coalesce({", ".join(parsed(text, group) for group in (dates, _PLAIN_DATES) if group)}) END"""

    return reading


def _number(text: str, spelling: str, respelled: str) -> str:
    pattern = rf"[+-]?({spelling})(E[+-]?\d+)?"
    return f"CASE WHEN regexp_full_match({text}, '{pattern}') THEN try_cast({respelled} AS DOUBLE) END"


def _with_point(column: str) -> str:
    text = f"replace({_text(column)}, '−', '-')"
    return _number(text, r"(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?", f"replace({text}, ',', '')")


def _with_comma(column: str) -> str:
    text = f"replace({_text(column)}, '−', '-')"
    return _number(text, r"\d*(,\d*)?|[1-9]\d{0,2}(\.\d{3})+,\d+", f"translate({text}, ',.', '.')")


def _fails(reading: Reading, field: str) -> str:
    return f"CASE WHEN {reading(field)} IS NULL THEN {is_given(field)} ELSE false END"


def _first_value(
    db: Database, fields: list[str], test: Reading, rows: str = "near"
) -> tuple[str, str] | None:
    """A field and one of its values that passes ``test``."""
    for field in fields:
        [(value,)] = db.execute(f"SELECT min({field}::VARCHAR) FROM {rows} WHERE {test(field)}").fetchall()
        if value is not None:
            return field, value
    return None


def _that_read_all(
    db: Database, file: TripFile, fields: list[str], readings: list[Reading], expected: str
) -> list[Reading]:
    """The readings that the trips near the map allow, narrowed by the rest of the file if they disagree."""

    def failures(reading: Reading, rows: str) -> str:
        return " + ".join(f"count(*) FILTER ({_fails(reading, field)} AND {rows})" for field in fields)

    [counts] = db.execute(f"SELECT {', '.join(failures(r, 'true') for r in readings)} FROM near").fetchall()
    if min(counts):
        closest = readings[counts.index(min(counts))]
        failed = _first_value(db, fields, lambda field: _fails(closest, field))
        assert failed is not None
        raise unreadable(file, *failed, expected)
    readings = [reading for reading, count in zip(readings, counts, strict=True) if not count]
    if _disputed(db, fields, readings) is None:
        return readings
    sums = ", ".join(failures(reading, f"fault = {Fault.NONE}") for reading in readings)
    [counts] = db.execute(f"SELECT {sums} FROM file").fetchall()
    return [reading for reading, count in zip(readings, counts, strict=True) if not count] or readings


def _disputed(db: Database, fields: list[str], readings: list[Reading]) -> str | None:
    """A value on which the readings disagree."""
    first, *others = readings
    if not others:
        return None
    found = _first_value(db, fields, lambda f: " OR ".join(f"{first(f)} <> {other(f)}" for other in others))
    return found[1] if found else None


def unreadable(file: TripFile, field: str, value: str, expected: str) -> InputError:
    return InputError(
        f"In {file.name}, the column {file.columns[field]} has the value {value[:60]!r}, "
        f"which cannot be read as {expected}. Correct it, or remove its row."
    )
