"""Build a driving graph from raw OpenStreetMap XML, which also holds footways, buildings and much else."""

import tempfile
import xml.etree.ElementTree as xml
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

import networkx as nx

from qcogni.errors import InputError

_MAIN_ROADS = ("motorway", "trunk", "primary", "secondary", "tertiary")
#: The ``highway`` values that a taxi may drive. As in OSMnx's "drive" network, service roads are not.
DRIVABLE = frozenset(
    (
        *_MAIN_ROADS,
        *(f"{road}_link" for road in _MAIN_ROADS),
        "unclassified",
        "residential",
        "living_street",
        "road",
    )
)


def is_drivable(tags: dict[str, str]) -> bool:
    # The most specific access tag decides.
    access = next(
        (tags[key] for key in ("motorcar", "motor_vehicle", "vehicle", "access") if key in tags), ""
    )
    return tags.get("highway") in DRIVABLE and tags.get("area") != "yes" and access not in ("no", "private")


def read_osm(stream: BinaryIO, name: str) -> nx.MultiDiGraph:
    """The simplified graph of the drivable ways, with all its parts.

    OSMnx reads every way and needs every node, so it is handed a file with just the streets.
    """
    places, ways = _parse(stream)
    streets = xml.Element("osm")
    used: set[str] = set()
    for nodes, tags in ways:
        # An extract that was cut at a border lacks the nodes beyond it.
        for known, group in groupby(nodes, places.__contains__):
            run = list(group)
            if known and len(run) > 1:
                way = xml.SubElement(streets, "way", id=str(len(streets)))
                way.extend(xml.Element("nd", ref=node) for node in run)
                way.extend(xml.Element("tag", k=key, v=value) for key, value in tags.items())
                used.update(run)
    if not used:
        raise InputError(f"{name} has no streets that a taxi can drive.")
    streets.extend(
        xml.Element("node", id=n, lon=places[n][0], lat=places[n][1]) for n in sorted(used, key=int)
    )

    import osmnx

    with tempfile.TemporaryDirectory(prefix="qcogni-") as folder:
        file = Path(folder) / "streets.osm"
        xml.ElementTree(streets).write(file, encoding="utf-8")
        graph = osmnx.graph_from_xml(file, simplify=False, retain_all=True)
    return osmnx.simplify_graph(graph, remove_rings=False)


def _parse(stream: BinaryIO) -> tuple[dict[str, tuple[str, str]], list[tuple[list[str], dict[str, str]]]]:
    places, ways = {}, []
    events = xml.iterparse(stream, events=("start", "end"))
    _, root = next(events)
    for event, element in events:
        if event == "start" or element.tag not in ("node", "way", "relation"):
            continue
        deleted = element.get("action") == "delete" or element.get("visible") == "false"
        if element.tag == "node" and not deleted:
            places[element.attrib["id"]] = (element.attrib["lon"], element.attrib["lat"])
        elif element.tag == "way" and not deleted:
            tags = {tag.attrib["k"]: tag.attrib["v"] for tag in element.iter("tag")}
            if is_drivable(tags):
                ways.append(([node.attrib["ref"] for node in element.iter("nd")], tags))
        root.clear()
    return places, ways
