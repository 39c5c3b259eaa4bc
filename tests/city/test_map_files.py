import bz2
import gzip
import subprocess
import sys

import numpy as np
import pytest

from qcogni.city import map_files
from qcogni.city.map_files import load_map
from qcogni.errors import InputError
from qcogni.files import SAMPLE

SKELETON, NOOTDORP = SAMPLE / "astoria_skeleton.graphml", SAMPLE / "nootdorp.graphml"


def osm(*ways):
    """Node 1 with nodes 2 to 7 around it, and ways given as (nodes, tags)."""
    places = [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (-1, -1)]
    text = "".join(
        f'<node id="{n}" lon="{4 + x / 1000}" lat="{52 + y / 1000}"/>' for n, (x, y) in enumerate(places, 1)
    )
    for way, (nodes, tags) in enumerate(ways, 1):
        text += f'<way id="{way}">' + "".join(f'<nd ref="{node}"/>' for node in nodes)
        text += "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags.items()) + "</way>"
    return f'<?xml version="1.0"?><osm version="0.6">{text}</osm>'.encode()


def test_the_bundled_maps():
    skeleton, nootdorp = load_map(SKELETON), load_map(NOOTDORP)
    assert (skeleton.junctions, skeleton.streets, skeleton.from_osm) == (631, 1442, False)
    assert (nootdorp.name, nootdorp.junctions, nootdorp.streets, nootdorp.from_osm) == (
        "Nootdorp",
        533,
        1231,
        True,
    )
    assert "Wolverlei / Zwanebloem" in nootdorp.names
    ends = np.array([shape[[0, -1], 0] for shape in nootdorp.shapes])
    assert ends == pytest.approx(nootdorp.lon[np.column_stack([nootdorp.tail, nootdorp.head])], abs=1e-6)


def test_graphml_loads_without_the_slow_imports():
    script = (
        "import sys, qcogni.city.download, qcogni.city.trips, qcogni.city.map_files as m;"
        "m.load_map(sys.argv[1]); print({'osmnx', 'geopandas', 'streamlit'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, SKELETON], text=True).strip() == "set()"


def test_a_projected_map_is_the_same_map(tmp_path):
    import osmnx

    osmnx.save_graphml(osmnx.project_graph(osmnx.load_graphml(NOOTDORP)), tmp_path / "utm.graphml")
    projected, plain = load_map(tmp_path / "utm.graphml"), load_map(NOOTDORP)

    def in_order_of_id(streets):
        order = np.argsort(streets.node_ids[streets.tail], kind="stable")
        shapes = np.concatenate([streets.shapes[street] for street in order])
        return np.concatenate([streets.lon[streets.head[order]], streets.length_m[order], shapes.ravel()])

    assert in_order_of_id(projected) == pytest.approx(in_order_of_id(plain), abs=1e-8)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
def test_osm_xml_keeps_only_what_a_taxi_may_drive(write, pack):
    content = osm(
        ([1, 2], {"highway": "residential", "name": "Kerkweg"}),
        ([1, 3, 99], {"highway": "primary"}),  # node 99 lies beyond the extract
        ([1, 4], {"highway": "tertiary", "access": "no", "motorcar": "yes"}),
        ([1, 5], {"highway": "footway"}),
        ([1, 6], {"highway": "residential", "access": "private"}),
        ([1, 7], {"building": "yes"}),
        ([2, 3], {"highway": "residential", "oneway": "yes"}),
    )
    streets = load_map(write(pack(content), "extract.osm"))
    ids = streets.node_ids
    assert set(zip(ids[streets.tail], ids[streets.head], strict=True)) == {
        *[(1, 2), (2, 1), (1, 3), (3, 1), (1, 4), (4, 1)],
        (2, 3),
    }
    assert (streets.name, streets.names[0]) == ("extract.osm", "Kerkweg")
    assert streets.length_m[0] == pytest.approx(111.2, abs=0.1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"a,b\n1,2\n", "not a map, because it is not XML"),
        (b"<html></html>", "of the kind <html>"),
        (SKELETON.read_bytes()[:9000], "damaged or cut short"),
        (gzip.compress(SKELETON.read_bytes())[:9000], "damaged or cut short"),
        (b"<graphml/>", "not valid"),
        (b'<osm><node id="1"/></osm>', "'lon' is missing"),
        (osm(([1, 2], {"highway": "footway"})), "no streets that a taxi can drive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(write, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        load_map(write(content, "town.graphml"))
    assert "town.graphml" in str(refusal.value)


def test_limits(monkeypatch, write):
    monkeypatch.setattr(map_files, "MAX_JUNCTIONS", 600)
    with pytest.raises(InputError, match="more than 600 junctions"):
        load_map(SKELETON)
    monkeypatch.setattr(map_files, "MAX_MAP_BYTES", 200_000)
    for file in (NOOTDORP, write(gzip.compress(NOOTDORP.read_bytes()), "small.graphml.gz")):
        with pytest.raises(InputError, match=r"more than 0\.2 MB"):
            load_map(file)


def test_real_maps(test_data, astoria, manhattan):
    assert (astoria.junctions, astoria.dropped_junctions) == (1026, 3)
    assert (manhattan.junctions, manhattan.dropped_junctions) == (4419, 88)
    oakland = load_map(test_data / "maps/West-Oakland.osm.bz2")
    assert (oakland.junctions, oakland.streets) == (183, 497)
    assert "12th Street" in oakland.names
