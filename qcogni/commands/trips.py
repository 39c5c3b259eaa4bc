"""``qcogni trips``."""

import argparse

from qcogni.commands.common import Output, add_map, study_from
from qcogni.storage.exports import export_trips, write_export


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("trips", metavar="FILE", nargs="*", help="TLC trips (default: the bundled sample)")
    add_map(parser)
    parser.add_argument("--export", metavar="FILE", help="write the kept trips to a .csv or .geojson file")


def run(args: argparse.Namespace) -> Output:
    study = study_from(args)
    streets, trips, table = study.streets, study.trips, study.trips.table
    lines = [f"{trips.rows:,} rows read, {trips.kept:,} kept on {streets.name}"]
    lines += [f"  {count:,} dropped: {reason}" for reason, count in trips.dropped.items()]
    if drawn := int(table["drawn"].sum()):
        lines.append(f"{drawn:,} trips give only zones. Their ends were drawn among each zone's junctions.")
    if args.export:
        write_export(args.export, export_trips, study)
        lines.append(f"Wrote {args.export}")
    if not args.json:
        return Output({}, "\n".join(lines))
    columns = {
        "origin": streets.node_ids[table["origin"]].tolist(),
        "destination": streets.node_ids[table["destination"]].tolist(),
        "pickup_time": table["pickup_time"].dt.strftime("%Y-%m-%dT%H:%M:%S").tolist(),
        "drawn": table["drawn"].tolist(),
    }
    listed = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    data = {"rows": trips.rows, "kept": trips.kept, "dropped": trips.dropped, "trips": listed}
    return Output(data, "\n".join(lines))
