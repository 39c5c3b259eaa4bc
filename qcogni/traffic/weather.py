"""Daily weather from a NOAA file: whether it rained, and whether snow lay on the ground.

NOAA publishes the same columns in inches, millimetres and tenths of a millimetre, and no file says which. So
every reading is compared with zero and nothing else, which gives one answer in any unit.
"""

import csv
import io
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcogni.city.trip_columns import listed, plain
from qcogni.errors import InputError
from qcogni.files import existing_file
from qcogni.traffic.conditions import UNKNOWN

MAX_WEATHER_BYTES = 100 * 10**6
_FIELDS = {
    "date": "date",
    "prcp": "precipitation",
    "precipitation": "precipitation",
    "snow": "snowfall",
    "snowfall": "snowfall",
    "snwd": "depth",
    "sndp": "depth",
    "snowdepth": "depth",
    "tempmax": "warmest",  # the bundled file's, in °C. NOAA's TMAX may be in either scale, so it is not read.
}
_HEADER_WITHIN_ROWS = 50
_BLANK = ("", "m", "na", "n/a", "#n/a", "nan", "null", "none", "-")
_MISSING = (-9999, -999.9, -99.99, -999, 99.99, 999.9, 9999, 9999.9)  # NOAA's ways to write "no reading"
_DATE_FORMATS = (
    *(f"%Y{mark}%m{mark}%d" for mark in ("-", "/", "")),
    *(f"{start}/{year}" for start in ("%m/%d", "%d/%m") for year in ("%Y", "%y")),
    "%d.%m.%Y",
    "%d %b %Y",
    "%d-%b-%y",
)


@dataclass(frozen=True, eq=False)
class Weather:
    name: str
    days: pd.DataFrame  #: by date, ``rain`` and ``snow``: 1, 0, or NaN where the file has no reading
    remarks: tuple[str, ...] = ()

    def on(self, dates: pd.Series, name: str) -> NDArray[np.uint8]:
        """``rain`` or ``snow`` on each date: `NO`, `YES` or `UNKNOWN`."""
        return np.asarray(self.days[name].reindex(dates).fillna(UNKNOWN), dtype=np.uint8)


def load_weather(path: str | Path) -> Weather:
    """Read a daily CSV with ``DATE``, and ``PRCP`` or ``SNWD``.

    It rained if precipitation was above zero on a day with no snowfall (or, in the bundled layout, with a
    maximum above freezing). A trace counts as none. Where several stations report one day, their median counts.
    """
    file = existing_file(path, "weather")
    cells = _read_cells(file)
    dates = _dates(cells.pop("date"), file)
    readings = pd.DataFrame({field: _numbers(cells[field], field, file) for field in cells})
    daily = (
        readings.groupby(dates).median().reindex(columns=["precipitation", "snowfall", "depth", "warmest"])
    )
    frozen = (daily["snowfall"] > 0) | (daily["warmest"] <= 0)
    rain = ((daily["precipitation"] > 0) & ~frozen).astype(float).where(daily["precipitation"].notna())
    snow = (daily["depth"] > 0).astype(float).where(daily["depth"].notna())
    remarks = []
    if "precipitation" in cells and "snowfall" not in cells:
        remarks.append(f"{file.name} does not record snowfall, so a day of snowfall may count as rain.")
    if dates.duplicated().any():
        remarks.append(f"{file.name} has several rows for some dates. Their median counts.")
    return Weather(file.name, pd.DataFrame({"rain": rain, "snow": snow}), tuple(remarks))


def _read_cells(file: Path) -> pd.DataFrame:
    """The text of the known columns, indexed by line."""
    if file.stat().st_size > MAX_WEATHER_BYTES:
        raise InputError(
            f"{file.name} holds more than {MAX_WEATHER_BYTES / 1e6:g} MB, the limit for weather."
        )
    text = file.read_text("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{file.name} is not CSV in UTF-8. Save the daily weather as CSV UTF-8.")
    try:
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for header in islice(reader, _HEADER_WITHIN_ROWS):
                fields = [_FIELDS.get(plain(name.split("(")[0])) for name in header]
                if "date" in fields and {"precipitation", "depth"}.intersection(fields):
                    lines = ((reader.line_num, row) for row in reader if row != header)
                    return _by_field({line: row for line, row in lines if "".join(row).strip()}, fields, file)
    except csv.Error as error:
        raise InputError(f"{file.name} cannot be read as CSV: {error}.") from None
    raise InputError(
        f"{file.name} is not NOAA daily weather: it needs a DATE column, and PRCP or SNWD. "
        f"It starts with {listed(text.strip().splitlines()[:1])!r}."
    )


def _by_field(rows: dict[int, list[str]], fields: list[str | None], file: Path) -> pd.DataFrame:
    known = {position: field for position, field in enumerate(fields) if field}
    if len(set(known.values())) < len(known):
        twice = next(field for field in known.values() if fields.count(field) > 1)
        raise InputError(f"{file.name} has two columns for {twice}. Keep one.")
    if not rows:
        raise InputError(f"{file.name} has a header, but no days.")
    for line, row in rows.items():
        shifted = any(map(str.strip, row[len(fields) :]))
        if shifted or len(row) <= max(known) or "\n" in "".join(row[position] for position in known):
            raise InputError(
                f"In {file.name}, line {line} has {len(row)} values under a header of {len(fields)}."
            )
    cells = {field: [row[position].strip() for row in rows.values()] for position, field in known.items()}
    return pd.DataFrame(cells, index=list(rows))


def _dates(cells: pd.Series, file: Path) -> pd.Series:
    """The one reading of the whole column that fits every row."""
    text = cells.str.replace(r"[T ]\d{1,2}:\d\d.*", "", regex=True)
    readings = [pd.to_datetime(text, format=form, errors="coerce") for form in _DATE_FORMATS]
    readings = [dates.where(dates.dt.year.between(1700, 2200)) for dates in readings]
    best = max(readings, key=lambda dates: int(dates.count()))
    if best.isna().any():
        line = best.isna().idxmax()
        raise InputError(
            f"In {file.name}, line {line} has the date {cells[line][:40]!r}. Write dates as 2016-01-31."
        )
    for other in readings:
        if other.notna().all() and (other != best).any():
            line = (other != best).idxmax()
            raise InputError(
                f"In {file.name}, the date {cells[line]!r} on line {line} could have its day or its month "
                "first. Write dates as 2016-01-31."
            )
    return best.astype("datetime64[us]")


def _numbers(cells: pd.Series, field: str, file: Path) -> pd.Series:
    text = cells.str.lower().str.replace(",", ".").str.replace("−", "-").replace({"t": "0", "trace": "0"})
    values = pd.to_numeric(text, errors="coerce").astype(float)
    missing = text.isin(_BLANK) | values.isin(_MISSING)
    wrong = ~missing & (~np.isfinite(values) | ((values < 0) & (field != "warmest")))
    if wrong.any():
        line = wrong.idxmax()
        raise InputError(
            f"In {file.name}, line {line} has the reading {cells[line][:40]!r}. An amount is a number that "
            "is zero or more, T for a trace, or blank."
        )
    return values.mask(missing)
