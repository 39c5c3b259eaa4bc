import pandas as pd
import pytest

from qcogni.errors import InputError
from qcogni.study.traffic import SAMPLE_WEATHER
from qcogni.traffic.conditions import NO, UNKNOWN, YES
from qcogni.traffic.weather import load_weather

DATES = pd.Series(pd.date_range("2016-01-11", periods=6, unit="us"))
# Dry; light rain; snowfall; lying snow; no readings; a date that the file lacks.
RAIN, SNOW = [NO, YES, NO, NO, UNKNOWN, UNKNOWN], [NO, NO, YES, YES, UNKNOWN, UNKNOWN]
LAYOUTS = {
    "inches": 'STATION,NAME,DATE,PRCP,SNOW,SNWD,TMAX\nX,"NY, US",2016-01-11,0.00,0.0,0.0,50\n'
    'X,"NY, US",2016-01-12,0.01,0.0,0.0,31\nX,"NY, US",2016-01-13,0.50,5.0,4.0,28\n'
    'X,"NY, US",2016-01-14,T,0.0,1.2,40\nX,"NY, US",2016-01-15,,,,40\n',
    "metric": "DATE,PRCP,SNOW,SNWD,TMAX\n2016-01-11,0,0,0,10\n2016-01-12,0.3,0,0,-0.6\n"
    "2016-01-13,12.7,127,100,-2.2\n2016-01-14,0,0,30,4.4\n2016-01-15,,,,4.4\n",
    "tenths": 'DATE,PRCP,PRCP_ATTRIBUTES,SNOW,SNWD\n20160111,"    0",",,W",0,0\n20160112,"    3",,0,0\n'
    "20160113,127,,127,100\n20160114,0,,0,30\n20160115,-9999,,-9999,-9999\n",
    "spreadsheet": "\ufeffMy weather\r\n\r\nDate;PRCP (mm);Snow;SNWD\r\n11/1/2016;0;0;0\r\n12/1/2016;0,3;0;0\r\n"
    "13/1/2016;12,7;127;100\r\n;;;\r\n14/1/2016;0;0;30\r\n15/1/2016;n/a;n/a;n/a\r\n",
}


@pytest.fixture
def load(tmp_path):
    def read(text):
        (tmp_path / "w.csv").write_bytes(text.encode())
        return load_weather(tmp_path / "w.csv")

    return read


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_unit_and_layout_gives_the_same_days(load, layout):
    weather = load(LAYOUTS[layout])
    assert weather.on(DATES, "rain").tolist() == RAIN
    assert weather.on(DATES, "snow").tolist() == SNOW


def test_the_bundled_file_knows_rain_but_not_snow():
    weather = load_weather(SAMPLE_WEATHER)
    dates = pd.Series(pd.to_datetime(["2015-01-02", "2015-01-18", "2015-01-27", "2016-01-10"]))
    assert weather.on(dates, "rain").tolist() == [NO, YES, NO, UNKNOWN]  # the 27th's fell below freezing
    assert set(weather.on(dates, "snow")) == {UNKNOWN}
    assert "snowfall" in weather.remarks[0]


def test_the_median_of_several_stations_counts(load):
    weather = load(
        "DATE,PRCP,SNOW\n2016-01-11,0,0\n2016-01-11,0,0\n2016-01-11,2,0\n2016-01-12,,0\n2016-01-12,1,0\n"
    )
    assert weather.on(DATES[:2], "rain").tolist() == [NO, YES]
    assert "median" in weather.remarks[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("DATE,TMAX\n2016-01-01,3\n", "needs a DATE column, and PRCP or SNWD"),
        ("DATE,PRCP\n", "no days"),
        ("DATE,PRCP\n1/2/2016,0\n1/3/2016,0\n", "'1/2/2016' on line 2 could have its day or its month first"),
        ("DATE,PRCP\n2016-01-01,0\n2016-02-30,0\n", "line 3 has the date '2016-02-30'"),
        ("DATE,PRCP\n2016-01-01,wet\n", "line 2 has the reading 'wet'"),
        ("DATE,PRCP\n2016-01-01,-2\n", "line 2 has the reading '-2'"),
        ("NAME,DATE,PRCP\nNY, US,2016-01-01,0\n", "line 2 has 4 values"),
        ("DATE,PRCP,SNWD\n2016-01-01,0\n", "line 2 has 2 values"),
        ("DATE,PRCP,precipitation\n2016-01-01,0,1\n", "two columns for precipitation"),
        ("D\0A\0T\0E\0", "not CSV in UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)
