"""TLC taxi zones, and the junctions of a map that lie in each."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from qcogni.city.streets import Floats, StreetMap
from qcogni.city.trip_columns import listed, plain
from qcogni.errors import InputError
from qcogni.files import existing_file

#: Astoria and Long Island City.
ASTORIA_ZONES = (7, 8, 145, 146, 179, 193, 223)
#: A place farther than this from every junction is off the map.
REACH_M = 150.0
#: A zone is on a map if this share of its area is within reach, or, as with Central Park, of its border.
COVERED_AREA, COVERED_BORDER = 0.5, 0.9
MAX_ZONES_BYTES = 100 * 10**6


@dataclass(frozen=True, eq=False)
class Zones:
    """Zones in order of ID, each with one shape in longitudes and latitudes."""

    ids: tuple[int, ...]
    names: tuple[str, ...]
    geometries: tuple[shapely.Geometry, ...]

    def outline(self, ids: Iterable[int]) -> shapely.Geometry:
        """The area that the given zones cover together."""
        shapes = dict(zip(self.ids, self.geometries, strict=True))
        try:
            return shapely.union_all([shapes[zone] for zone in ids])
        except KeyError as error:
            raise InputError(f"There is no taxi zone {error.args[0]} among the zones' shapes.") from None

    def zone_of_junctions(self, streets: StreetMap) -> NDArray[np.int32]:
        """The ID of the zone that each junction lies in, or 0."""
        zone_of = np.zeros(streets.junctions, np.int32)
        points = shapely.STRtree(shapely.points(streets.lon, streets.lat))
        zone, junction = points.query(self.geometries, predicate="contains")
        zone_of[junction] = np.array(self.ids)[zone]
        return zone_of

    def junctions_by_zone(self, streets: StreetMap) -> dict[int, NDArray[np.int32]]:
        """The junctions of each zone that is on the map, in order of zone ID.

        A map's rim reaches a few junctions into its neighbours. Drawing a whole zone's trips among those
        would invent them, so a zone counts only if the map covers or surrounds it.
        """
        zone_of, tree = self.zone_of_junctions(streets), KDTree(streets.xy_m)
        found = {}
        for zone, shape in zip(self.ids, self.geometries, strict=True):
            inside = np.flatnonzero(zone_of == zone).astype(np.int32)
            if len(inside) and _is_covered(shape, streets, tree):
                found[zone] = inside
        return found


def _is_covered(shape: shapely.Geometry, streets: StreetMap, tree: KDTree) -> bool:
    def share_in_reach(lon: Floats, lat: Floats) -> float:
        distance_m, _ = tree.query(streets.to_metres(lon, lat), distance_upper_bound=REACH_M)
        return float(np.isfinite(distance_m).sum() / max(len(lon), 1))

    west, south, east, north = shape.bounds
    lon, lat = np.meshgrid(np.linspace(west, east, 40), np.linspace(south, north, 40))
    within = shapely.contains_xy(shape, lon, lat)
    if share_in_reach(lon[within], lat[within]) >= COVERED_AREA:
        return True
    border = shapely.line_interpolate_point(shape.boundary, np.linspace(0, 1, 100), normalized=True)
    return share_in_reach(*shapely.get_coordinates(border).T) >= COVERED_BORDER


def load_zones(path: str | Path) -> Zones:
    """Read TLC's ``taxi_zones.zip``, the shapefile unpacked from it, or GeoJSON with a ``LocationID``.

    The records of one ID become one shape.
    """
    file = existing_file(path, "zones")
    frame = _read_shapes(file)
    columns = {plain(name): name for name in frame.columns if name != "geometry"}
    if "locationid" not in columns:
        raise InputError(
            f"{file.name} has no LocationID, so it is not TLC's taxi zones. "
            f"Its properties are: {listed(list(columns.values())) or 'none'}."
        )
    if frame.crs is not None:
        frame = frame.to_crs(4326)
    if not (np.abs(frame.total_bounds) <= (180, 90, 180, 90)).all():
        raise InputError(
            f"The shapes in {file.name} span {frame.total_bounds.round(2).tolist()}, which are not "
            "longitudes and latitudes. A projected shapefile needs its .prj file."
        )
    names: dict[int, str] = {}
    parts: dict[int, list[shapely.Geometry]] = {}
    for record in frame.to_dict("records"):
        zone = _zone_id(record[columns["locationid"]], file)
        shape, name = record["geometry"], record.get(columns.get("zone") or columns.get("name"))
        if shape is None or shape.area == 0:
            raise InputError(f"In {file.name}, zone {zone} is not a polygon.")
        names.setdefault(zone, (" ".join(name.split()) if isinstance(name, str) else "") or f"Zone {zone}")
        parts.setdefault(zone, []).append(shapely.make_valid(shape, method="structure", keep_collapsed=False))
    ids = tuple(sorted(parts))
    shapes = (shapely.union_all(parts[zone]) if len(parts[zone]) > 1 else parts[zone][0] for zone in ids)
    return Zones(ids, tuple(names[zone] for zone in ids), tuple(shapes))


def _zone_id(value: Any, file: Path) -> int:
    try:
        if float(value).is_integer() and 0 < float(value) < 2**31:
            return int(float(value))
    except (TypeError, ValueError):
        pass
    raise InputError(f"In {file.name}, the LocationID {value!r} is not a whole number above zero.")


def _read_shapes(file: Path) -> Any:
    """A GeoDataFrame. GDAL gets GeoJSON or a shapefile and nothing else: its other formats can name URLs."""
    import geopandas
    from pyogrio.errors import DataLayerError, DataSourceError

    _check_size(file.stat().st_size, file)
    content = file.read_bytes()
    try:
        if content.startswith(b"PK") or file.suffix.lower() == ".shp":
            return geopandas.read_file(io.BytesIO(_flat_zip(_shapefile_parts(file))))
        collection = json.loads(content)
        crs = (collection.get("crs") or {}).get("properties", {}).get("name")
        return geopandas.GeoDataFrame.from_features(collection["features"], crs=crs)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, DataSourceError, DataLayerError):
        raise InputError(f"{file.name} is a damaged or incomplete shapefile or zip archive.") from None
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RuntimeError,
        shapely.errors.ShapelyError,
    ) as error:
        if isinstance(error, json.JSONDecodeError):
            cause = f"it is not JSON at line {error.lineno}: {error.doc[error.pos : error.pos + 30]!r}"
        elif isinstance(error, UnicodeDecodeError):
            cause = "it is neither a zip archive nor text"
        else:
            cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)[:120]
        raise InputError(
            f"{file.name} does not hold the zones' shapes ({cause}). Give TLC's taxi_zones.zip, or a GeoJSON "
            "FeatureCollection of the zones."
        ) from None


def _check_size(size: int, file: Path) -> None:
    if size > MAX_ZONES_BYTES:
        raise InputError(f"{file.name} holds more than {MAX_ZONES_BYTES / 1e6:g} MB, the limit for zones.")


def _shapefile_parts(file: Path) -> dict[str, bytes]:
    """The files of one shapefile by suffix, from beside a .shp or from anywhere in a zip."""
    suffixes = (".shp", ".shx", ".dbf", ".prj", ".cpg")
    if file.suffix.lower() == ".shp":
        beside = (part for part in file.parent.iterdir() if part.stem == file.stem)
        parts = {part.suffix.lower(): part.read_bytes() for part in beside if part.suffix.lower() in suffixes}
    else:
        with zipfile.ZipFile(file) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()), file)
            # Names that start with "._" are the metadata that macOS adds to an archive.
            members = [m for m in map(PurePosixPath, archive.namelist()) if not m.name.startswith("._")]
            found = [member.with_suffix("") for member in members if member.suffix.lower() == ".shp"]
            if len(found) != 1:
                raise InputError(f"{file.name} holds {len(found)} shapefiles (.shp). TLC's zones are one.")
            parts = {
                member.suffix.lower(): archive.read(str(member))
                for member in members
                if member.suffix.lower() in suffixes and member.with_suffix("") == found[0]
            }
    if missing := [suffix for suffix in suffixes[:3] if suffix not in parts]:
        raise InputError(
            f"The shapefile {file.name} lacks its {missing[0]} file. Give the whole taxi_zones.zip."
        )
    return parts


def _flat_zip(parts: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for suffix, content in parts.items():
            archive.writestr(f"zones{suffix}", content)
    return packed.getvalue()
