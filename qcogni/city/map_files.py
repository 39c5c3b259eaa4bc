"""Read a street map from a file."""

from pathlib import Path
from xml.etree.ElementTree import ParseError

import networkx as nx

from qcogni.city.streets import StreetMap
from qcogni.errors import InputError
from qcogni.files import existing_file


def load_map(path: str | Path) -> StreetMap:
    """Read OSMnx GraphML."""
    file = existing_file(path, "map")
    try:
        graph = nx.read_graphml(file, force_multigraph=True)
    except (ParseError, nx.NetworkXError) as error:
        raise InputError(f"{file.name} is not a GraphML map: {error}.") from None
    return StreetMap.from_graph(graph, name=file.name)
