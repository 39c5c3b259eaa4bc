"""A generated city where Astoria is: a grid of streets, cut into eight strips of zones."""

import io
import json
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import shapely

COLUMNS, ROWS = 16, 6
WEST, SOUTH, STEP = -73.94, 40.75, 0.002  # blocks of 168 m by 222 m
#: From west to east, two columns of junctions each. All but the last are Astoria's.
ZONE_IDS = (7, 8, 145, 146, 179, 193, 223, 226)


def node_id(column, row):
    return 1000 + column * ROWS + row


def position(column, row):
    return round(WEST + column * STEP, 6), round(SOUTH + row * STEP, 6)


def graph():
    """The grid as an OSMnx graph, with every street two-way and no lengths."""
    grid = nx.grid_2d_graph(COLUMNS, ROWS)
    city = nx.MultiDiGraph(crs="epsg:4326")
    for place in grid:
        city.add_node(node_id(*place), x=position(*place)[0], y=position(*place)[1])
    city.add_edges_from((node_id(*a), node_id(*b)) for a, b in grid.to_directed().edges)
    return city


def overpass_reply():
    """The grid as Overpass sends it."""
    nodes = [{"type": "node", "id": n, "lon": d["x"], "lat": d["y"]} for n, d in graph().nodes(data=True)]
    lines = {f"Avenue {c}": [node_id(c, r) for r in range(ROWS)] for c in range(COLUMNS)}
    lines |= {f"Street {r}": [node_id(c, r) for c in range(COLUMNS)] for r in range(ROWS)}
    ways = [
        {"type": "way", "id": way, "nodes": path, "tags": {"highway": "residential", "name": name}}
        for way, (name, path) in enumerate(lines.items(), 1)
    ]
    return {"version": 0.6, "elements": nodes + ways}


def zones_geojson():
    features = [
        {
            "type": "Feature",
            "properties": {"LocationID": zone, "zone": f"Strip {strip}"},
            "geometry": shapely.geometry.mapping(
                shapely.box(*position(2 * strip - 0.5, -0.5), *position(2 * strip + 1.5, ROWS - 0.5))
            ),
        }
        for strip, zone in enumerate(ZONE_IDS)
    ]
    return json.loads(json.dumps({"type": "FeatureCollection", "features": features}))


@cache
def zones_zip(folder="taxi_zones/"):
    """The zones as TLC publishes them: a zipped shapefile in feet."""
    import geopandas

    frame = geopandas.GeoDataFrame.from_features(zones_geojson(), crs=4326).to_crs(2263)
    packed = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(packed, "w") as archive:
        frame.to_file(Path(scratch) / "taxi_zones.shp")
        for part in sorted(Path(scratch).iterdir()):
            archive.write(part, folder + part.name)
    return packed.getvalue()


def month():
    """310 yellow trips of October 2022, ten a day. 279 are within the seven zones; the rest leave the map."""
    rng = np.random.default_rng(0)
    pickup = pd.date_range("2022-10-01", periods=310, freq="144min", unit="us")
    zones = rng.choice(ZONE_IDS[:7], (2, 310))
    zones[1, ::10] = 132
    return pd.DataFrame(
        {
            "VendorID": 1,
            "tpep_pickup_datetime": pickup,
            "tpep_dropoff_datetime": pickup + pd.to_timedelta(rng.integers(180, 900, 310), unit="s"),
            "trip_distance": rng.uniform(0.3, 2, 310).round(2),
            "PULocationID": zones[0],
            "DOLocationID": zones[1],
            "total_amount": 12.5,
        }
    )
