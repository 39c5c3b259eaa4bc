"""What a reader must know about the trips before trusting anything learnt from them."""

from qcogni.traffic.conditions import LABELS, UNKNOWN, WEATHER
from qcogni.traffic.records import Records
from qcogni.words import counted

THIN_TRIPS = 1000


def remarks(records: Records) -> tuple[str, ...]:
    return tuple(filter(None, [thin_evidence(records), zones_only(records), unknown_weather(records)]))


def thin_evidence(records: Records) -> str:
    if len(records) >= THIN_TRIPS:
        return ""
    return (
        f"The evidence is thin: {counted(len(records), 'usable trip')} for {records.streets.streets:,} street "
        "segments. Only a large effect can show."
    )


def zones_only(records: Records) -> str:
    if not (drawn := int(records.table["drawn"].sum())):
        return ""
    which = "These trips" if records.zones_only else f"{drawn:,} of the trips"
    return (
        f"{which} give only zones, so they inform the speeds of whole zones, not of streets. A trip's length is "
        "taken as the mean between its two zones, so those speeds are rough."
    )


def unknown_weather(records: Records) -> str:
    days, name = records.table.drop_duplicates("day"), records.weather.name
    unknown = {LABELS[kind]: int((days[kind] == UNKNOWN).sum()) for kind in WEATHER}
    if len(set(unknown.values())) == 1:
        unknown = {"The weather": max(unknown.values())}
    sentences = [
        f"{what} is unknown on {'all' if count == len(days) > 1 else f'{count:,} of the'} "
        f"{counted(len(days), 'day')}."
        for what, count in unknown.items()
        if count
    ]
    if not sentences:
        return ""
    return f"{' '.join(sentences)} {name} has no reading for them, and unknown never counts as dry."
