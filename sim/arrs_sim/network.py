"""The invented railway in the formats of SNCF's open data and GTFS."""

import csv
import json
import math
from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import Path

from arrs_sim.railway import FIRST_DAY, LAST_DAY, LINES, NAMES, SERVICES, STATIONS, timetable

# Lambert 93's origin, where the first station stands.
ORIGIN_M = (700_000, 6_600_000)
ORIGIN_DEGREES = (3.0, 46.5)
KM_PER_DEGREE = 111.2
# Track is longer than the crow flies.
STRAIGHTNESS = 0.93
UIC = {code: str(87_990_010 + 110 * number) for number, code in enumerate(NAMES)}


def write_reference(folder: Path) -> Path:
    """Makes `folder` one that `--reference` takes, and returns it."""
    (folder / "gtfs").mkdir(parents=True, exist_ok=True)
    _write_stations(folder)
    _write(
        folder / "vitesses-lignes.csv",
        "code_ligne;lib_ligne;v_max;pkd;pkf",
        ((line.code, f"Ligne {line.code}", kmh, *pks) for line in LINES for *pks, kmh in line.limits),
    )
    _write_gtfs(folder / "gtfs")
    return folder


def _write(path: Path, header: str, rows: Iterable[Sequence[object]], encoding: str = "utf-8") -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        file.write(header + "\n")
        csv.writer(file, delimiter="," if path.suffix == ".txt" else ";", lineterminator="\n").writerows(rows)


def _east_north_km(station: str) -> tuple[float, float]:
    line = next(line for line in LINES if station in line.pk_km)
    first = next(iter(line.pk_km))
    east, north = (0.0, 0.0) if line is LINES[0] else _east_north_km(first)
    km = STRAIGHTNESS * abs(line.pk_km[station] - line.pk_km[first])
    return east + km * line.heading[0], north + km * line.heading[1]


def _latitude_longitude(station: str) -> tuple[float, float]:
    east_km, north_km = _east_north_km(station)
    latitude = ORIGIN_DEGREES[1] + north_km / KM_PER_DEGREE
    longitude = ORIGIN_DEGREES[0] + east_km / KM_PER_DEGREE / math.cos(math.radians(latitude))
    return round(latitude, 6), round(longitude, 6)


def _site(station: str, line: str, pk_km: float) -> list[object]:
    latitude, longitude = _latitude_longitude(station)
    lambert = [round(m + 1000 * km) for m, km in zip(ORIGIN_M, _east_north_km(station), strict=True)]
    point = f"{latitude}, {longitude}"
    return [
        *(UIC[station], NAMES[station], "O", "O" if station in STATIONS else "N", line, 1),
        *(f"{pk_km:07.3f}".replace(".", "+"), NAMES[station].upper(), "", "", "", *lambert),
        *(longitude, latitude, point, point),
        json.dumps({"coordinates": [longitude, latitude], "type": "Point"}),
    ]


def _write_stations(folder: Path) -> None:
    _write(
        folder / "liste-des-gares.csv",
        "CODE_UIC;LIBELLE;FRET;VOYAGEURS;CODE_LIGNE;RG_TRONCON;PK;COMMUNE;DEPARTEMEN;IDRESEAU;IDGAIA;"
        "X_L93;Y_L93;X_WGS84;Y_WGS84;C_GEO;Geo Point;Geo Shape",
        (_site(station, line.code, pk_km) for line in LINES for station, pk_km in line.pk_km.items()),
        "utf-8-sig",
    )
    _write(
        folder / "gares-de-voyageurs.csv",
        "Nom;Trigramme;Segment(s) DRG;Position géographique;Code commune;Code(s) UIC",
        ((NAMES[s], s, "B", "{}, {}".format(*_latitude_longitude(s)), "99999", UIC[s]) for s in STATIONS),
        "utf-8-sig",
    )


def _hms(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def _write_gtfs(folder: Path) -> None:
    trips = timetable().values()
    days = (FIRST_DAY + timedelta(day) for day in range((LAST_DAY - FIRST_DAY).days + 1))
    _write(
        folder / "feed_info.txt",
        "feed_publisher_name,feed_publisher_url,feed_lang,feed_start_date,feed_end_date,feed_version",
        [("ARRS simulator", "https://example.org", "fr", f"{FIRST_DAY:%Y%m%d}", f"{LAST_DAY:%Y%m%d}", 1)],
    )
    _write(
        folder / "agency.txt",
        "agency_id,agency_name,agency_url,agency_timezone",
        [(1, "ARRS simulator", "https://example.org", "Europe/Paris")],
    )
    _write(
        folder / "routes.txt",
        "route_id,agency_id,route_short_name,route_long_name,route_type",
        ((n, 1, n, f"{NAMES[calls[0]]} - {NAMES[calls[-1]]}", 2) for n, calls in SERVICES.items()),
    )
    _write(
        folder / "stops.txt",
        "stop_id,stop_name,stop_lat,stop_lon,location_type,parent_station",
        ((f"StopPoint:OCESIM-{UIC[s]}", NAMES[s], *_latitude_longitude(s), 0, "") for s in STATIONS),
    )
    _write(
        folder / "calendar_dates.txt",
        "service_id,date,exception_type",
        (("000001", f"{day:%Y%m%d}", 1) for day in days),
    )
    _write(
        folder / "trips.txt",
        "route_id,service_id,trip_id,trip_headsign",
        ((int(trip.train) // 100 * 100, "000001", f"SIM{trip.train}", trip.train) for trip in trips),
    )
    _write(
        folder / "stop_times.txt",
        "trip_id,arrival_time,departure_time,stop_id,stop_sequence",
        (
            (f"SIM{t.train}", _hms(t.arrivals_s[s]), _hms(t.departures_s[s]), f"StopPoint:OCESIM-{UIC[s]}", n)
            for t in trips
            for n, s in enumerate(t.calls)
        ),
    )
