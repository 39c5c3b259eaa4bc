import io
import json
import zipfile

import pytest
import shapely

from qcogni.city.streets import StreetMap
from qcogni.city.zones import ASTORIA_ZONES, Zones, load_zones
from qcogni.errors import InputError
from qcogni.files import SAMPLE
from tests.city import toy_city


def zone_over(west, south, east, north):
    return Zones(
        (1,), ("One",), (shapely.box(*toy_city.position(west, south), *toy_city.position(east, north)),)
    )


def zip_without(suffix):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(toy_city.zones_zip())) as whole, zipfile.ZipFile(packed, "w") as archive:
        for name in whole.namelist():
            if not name.endswith(suffix):
                archive.writestr(name, whole.read(name))
    return packed.getvalue()


def geojson_with(**changes):
    collection = toy_city.zones_geojson()
    collection["features"][0] |= changes
    return json.dumps(collection)


@pytest.mark.parametrize("folder", ["", "taxi_zones/"])
def test_a_zipped_shapefile_in_feet(write, folder, strips):
    zones = load_zones(write(toy_city.zones_zip(folder), "it's [new]!.ZIP"))
    assert (zones.ids, zones.names[1]) == (toy_city.ZONE_IDS, "Strip 1")
    assert zones.geometries[1].bounds == pytest.approx(strips.geometries[1].bounds, abs=1e-7)


def test_an_unpacked_shapefile(tmp_path):
    zipfile.ZipFile(io.BytesIO(toy_city.zones_zip())).extractall(tmp_path)
    assert load_zones(tmp_path / "taxi_zones/taxi_zones.shp").ids == toy_city.ZONE_IDS


def test_records_with_one_id_become_one_zone(write, grid):
    collection = toy_city.zones_geojson()
    for feature, zone in zip(collection["features"], "12111111", strict=True):
        feature["properties"] = {"location_id": zone}
    zones = load_zones(write(json.dumps(collection), "zones.json"))
    assert zones.names == ("Zone 1", "Zone 2")
    assert {zone: len(inside) for zone, inside in zones.junctions_by_zone(grid).items()} == {1: 84, 2: 12}


def test_junctions_by_zone(grid, strips):
    inside = strips.junctions_by_zone(grid)
    assert tuple(inside) == toy_city.ZONE_IDS
    assert list(grid.node_ids[inside[8]]) == [toy_city.node_id(c, r) for c in (2, 3) for r in range(6)]


def test_a_grazed_zone_is_not_on_the_map(grid):
    grazed = zone_over(14.5, -0.5, 22, 5.5)
    assert grazed.zone_of_junctions(grid).sum() == 6
    assert grazed.junctions_by_zone(grid) == {}


def test_a_park_that_the_streets_surround_is_on_the_map():
    graph = toy_city.graph()
    graph.remove_nodes_from(toy_city.node_id(c, r) for c in range(1, 15) for r in range(1, 5))
    assert len(zone_over(-0.1, -0.1, 15.1, 5.1).junctions_by_zone(StreetMap.from_graph(graph))[1]) == 40


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        ('"LocationID","Borough","Zone"\n1,"EWR","Newark Airport"\n', "does not hold the zones' shapes"),
        ("[1, 2]", "does not hold the zones' shapes"),
        ('{"type": "FeatureCollection", "features": []}', "no LocationID"),
        ((SAMPLE / "neighbourhoods.geojson").read_bytes(), "no LocationID.*properties are: name"),
        (geojson_with(properties={"LocationID": "seven"}), "'seven' is not a whole number"),
        (geojson_with(geometry={"type": "Point", "coordinates": [-73.9, 40.7]}), "zone 7 is not a polygon"),
        (geojson_with(geometry=None), "zone 7 is not a polygon"),
        (toy_city.zones_zip()[:900], "damaged or incomplete"),
        (zip_without(".shp"), "holds 0 shapefiles"),
        (zip_without(".dbf"), r"lacks its \.dbf"),
        (zip_without(".prj"), r"needs its \.prj"),
    ],
    ids=lambda value: "",
)
def test_refusals(write, content, message):
    with pytest.raises(InputError, match=message):
        load_zones(write(content, "zones"))


def test_real_zones(tlc_zones, astoria, manhattan):
    assert len(tlc_zones.ids) == 260
    assert tlc_zones.names[tlc_zones.ids.index(223)] == "Steinway"
    assert {226, 129, 260, 138, 207} < set(tlc_zones.zone_of_junctions(astoria))
    assert tuple(tlc_zones.junctions_by_zone(astoria)) == ASTORIA_ZONES
    assert 43 in tlc_zones.junctions_by_zone(manhattan)  # Central Park
