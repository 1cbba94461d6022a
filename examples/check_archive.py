#!/usr/bin/python3
"""Find black, flat and frozen pictures, black bars and cuts in many videos, on a Dask cluster."""

import argparse
import csv
import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, LocalCluster, as_completed
from tqdm import tqdm

COLUMNS = ["file", "event", "start", "end", "duration", "detail"]
# Both decodebin and cudastats take the worker's GPU if it has one.
PIPELINE = "uridecodebin name=file ! videoconvert ! cudastats name=stats ! fakesink name=picture"
STALL_SECONDS = 60
# For this long there may be no picture, or nothing at all at the end of a file.
SHORTFALL_SECONDS = 1
# The sizes of a transport stream's packets, and where each has its sync byte.
TRANSPORT_PACKETS = {188: 0, 192: 4, 204: 0}
SYNC_BYTE = b"\x47"
# As in cudastats. Less than this of a freeze is not worth a row.
FREEZE_SECONDS = 2
# Results of another form are not taken from the journal.
JOURNAL_VERSION = 2

Row = dict[str, Any]


class SetUpError(Exception):
    """A worker could check no file at all."""


def has_error(rows: list[Row]) -> bool:
    return any(row["event"] == "error" for row in rows)


def play_sound(decoder: Any, pad: Any, gst: Any, sinks: list[Any]) -> None:
    """Sound may outlast the picture, and then tells whether the file is whole."""
    if not pad.query_caps().to_string().startswith("audio/"):
        return
    sink = gst.ElementFactory.make("fakesink")
    sink.set_property("async", False)
    decoder.get_parent().add(sink)
    sink.sync_state_with_parent()
    pad.link(sink.sinkpads[0])
    sinks.append(sink)


def last_timestamp(gst: Any, sink: Any) -> int:
    """Not its stream time, as the length of a Matroska file includes a late start."""
    sample = sink.props.last_sample
    stamp: int = sample.get_buffer().pts if sample else 0
    return 0 if stamp == gst.CLOCK_TIME_NONE else stamp


def time_range(start: float, end: float) -> Row:
    return {"start": round(start, 6), "end": round(end, 6), "duration": round(end - start, 6)}


def note_event(_bus: Any, message: Any, gst: Any, rows: list[Row]) -> None:
    """Makes one row of a state's two events."""
    if not message.has_name("cudastats-event"):
        return
    fields = message.get_structure()
    event, time = fields.get_value("event"), fields.get_value("stream-time")
    if event.endswith("-end"):
        row = next(row for row in reversed(rows) if row["event"] == event.removesuffix("-end"))
        row |= time_range(row["start"], row["start"] + fields.get_value("duration") / gst.SECOND)
        return
    start = 0 if time == gst.CLOCK_TIME_NONE else round(time / gst.SECOND, 6)
    rows.append({"event": event.removesuffix("-start"), "start": start})
    if event == "bars-start":
        x, y, width, height = (fields.get_value(name) for name in ("x", "y", "width", "height"))
        rows[-1]["detail"] = f"The picture is {width}x{height} at {x},{y}."


def without_blank_freezes(events: list[Row]) -> Iterator[Row]:
    """A black or flat picture is still too, and needs only one row."""
    blanks = sorted((r["start"], r["end"]) for r in events if r["event"] in ("black", "flat"))
    for row in events:
        if row["event"] != "freeze":
            yield row
            continue
        start = row["start"]
        for blank_start, blank_end in [*blanks, (row["end"], row["end"])]:
            end = min(blank_start, row["end"])
            if round(end - start, 2) >= FREEZE_SECONDS:
                yield row | time_range(start, end)
            start = max(start, blank_end)


def read_bus(gst: Any, pipeline: Any, sinks: list[Any]) -> Iterator[Row]:
    reached = stated = 0
    while message := pipeline.get_bus().timed_pop(STALL_SECONDS * gst.SECOND):
        if message.type == gst.MessageType.ERROR:
            yield {"event": "error", "detail": message.parse_error()[0].message}
            return
        if message.type == gst.MessageType.WARNING:
            warning = message.parse_warning()[0]
            if warning.matches(gst.parse_error_quark(), gst.ParseError.DELAYED_LINK):
                yield {"event": "error", "detail": "There is no video that can be decoded."}
                return
            yield {"event": "warning", "start": reached / gst.SECOND, "detail": warning.message}
        elif message.type == gst.MessageType.EOS:
            end = max(reached, *(last_timestamp(gst, sink) for sink in sinks))
            if stated - end > SHORTFALL_SECONDS * gst.SECOND:
                detail = f"The picture ends early; the file says {stated / gst.SECOND:.2f} s."
                yield {"event": "error", "start": reached / gst.SECOND, "detail": detail}
            return
        elif message.has_name("cudastats"):
            fields = message.get_structure()
            start, length = (fields.get_value(name) for name in ("stream-time", "duration"))
            start, length = (0 if one == gst.CLOCK_TIME_NONE else one for one in (start, length))
            if reached and start - reached > SHORTFALL_SECONDS * gst.SECOND:
                hole = time_range(reached / gst.SECOND, start / gst.SECOND)
                yield {"event": "warning", **hole, "detail": "There is no picture."}
            reached = max(reached, start + length)
            stated = max(stated, pipeline.query_duration(gst.Format.TIME)[1])
    yield {"event": "error", "detail": f"Nothing was decoded for {STALL_SECONDS} s."}


def ends_within_a_packet(file: Path) -> bool:
    """MPEG-TS states no length, so nothing else shows that it was cut short."""
    with file.open("rb") as stream:
        head = stream.read(2048)
    return any(
        head[first::size].startswith(SYNC_BYTE * 8) and file.stat().st_size % size != 0
        for size, first in TRANSPORT_PACKETS.items()
    )


def check_file(file: Path) -> list[Row]:
    """Runs on a worker, so the client needs no GStreamer."""
    import gi

    gi.require_version("Gst", "1.0")
    from gi.repository import Gst

    Gst.init([])
    if not Gst.ElementFactory.find("cudastats"):
        raise SetUpError("A worker lacks the cudaops plugin; set its GST_PLUGIN_PATH.")
    pipeline = Gst.parse_launch(PIPELINE)
    pipeline.get_by_name("file").props.uri = file.as_uri()
    sinks = [pipeline.get_by_name("picture")]
    pipeline.get_by_name("file").connect("pad-added", play_sound, Gst, sinks)
    # Unlike the bus's queue, this gets the ends that are posted as a pipeline stops after an error.
    events: list[Row] = []
    pipeline.get_bus().enable_sync_message_emission()
    pipeline.get_bus().connect("sync-message::element", note_event, Gst, events)
    pipeline.set_state(Gst.State.PLAYING)
    try:
        rows = list(read_bus(Gst, pipeline, sinks))
    finally:
        pipeline.set_state(Gst.State.NULL)
    rows += without_blank_freezes(events)
    rows.sort(key=lambda row: (row["event"] == "error", row.get("start", 0)))
    if not has_error(rows) and ends_within_a_packet(file):
        rows.append({"event": "error", "detail": "The transport stream ends within a packet."})
    return rows


class Journal:
    """The results so far, a line a file. A file that has changed is no longer done."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.done: dict[str, list[Row]] = {}
        for line in path.read_bytes().splitlines() if path.exists() else []:
            try:
                self.done.update(json.loads(line))
            except ValueError:
                continue  # A run was killed as it wrote this, so the file is checked again.

    @staticmethod
    def key(file: Path) -> str:
        status = file.stat()
        return f"{JOURNAL_VERSION} {file.as_uri()} {status.st_size} {status.st_mtime_ns}"

    def add(self, key: str, rows: list[Row]) -> None:
        self.done[key] = rows
        with self.path.open("a") as lines:
            lines.write("\n" + json.dumps({key: rows}))


def check_all(client: Client, waiting: dict[Path, str], journal: Journal) -> None:
    files = {client.submit(check_file, file, pure=False): file for file in waiting}
    for future in tqdm(as_completed(files), total=len(files), desc="Checking", unit="file"):
        file = files.pop(future)
        try:
            rows = future.result()
        except KilledWorker:
            rows = [{"event": "error", "detail": "Each worker that tried this file died."}]
        if has_error(rows):
            # It may be the worker's fault, as with a missing codec, so the next run tries again.
            journal.done[waiting[file]] = rows
        else:
            journal.add(waiting[file], rows)


def as_text(words: str) -> str:
    """For a spreadsheet, which takes what does not begin with a letter for a formula or number."""
    words = os.fsencode(words).decode(errors="backslashreplace")
    return words if words[:1].isalpha() or not words else "'" + words


def write_report(path: Path, results: dict[str, list[Row]]) -> None:
    unfinished = path.with_name(path.name + ".part")
    with unfinished.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        for name, rows in results.items():
            for row in rows or [{"event": "none"}]:
                detail = as_text(str(row.get("detail", "")))
                writer.writerow({**row, "file": as_text(name), "detail": detail})
    unfinished.replace(path)


def run(folder: Path, report: Path, pattern: str, scheduler: str | None, workers: int) -> None:
    if not folder.is_dir():
        raise SetUpError(f"{folder} is not a folder.")
    journal = Journal(report.with_name(report.name + ".done"))
    files = {
        file: Journal.key(file)
        for file in sorted(folder.rglob(pattern))
        if file.is_file() and file not in (report, journal.path)
    }
    waiting = {file: key for file, key in files.items() if key not in journal.done}
    if waiting:
        with ExitStack() as stack:
            cluster = scheduler or stack.enter_context(
                LocalCluster(
                    n_workers=workers,
                    threads_per_worker=1,
                    host="127.0.0.1",
                    dashboard_address=None,
                )
            )
            check_all(stack.enter_context(Client(cluster)), waiting, journal)
    write_report(report, {str(f.relative_to(folder)): journal.done[k] for f, k in files.items()})
    print(f"Checked {len(waiting)} files, skipped {len(files) - len(waiting)}, and wrote {report}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="every worker must see it at this path")
    parser.add_argument(
        "-o", "--report", type=Path, default="events.csv", help="default: %(default)s"
    )
    parser.add_argument("--pattern", default="*", help="the names to check, as in '*.mp4'")
    parser.add_argument("--scheduler", help="as in tcp://10.0.0.5:8786; default: a local cluster")
    parser.add_argument("--workers", type=int, default=2, help="local ones; default: %(default)s")
    args = parser.parse_args()
    if args.workers < 1:
        parser.error("--workers must be 1 or more")
    try:
        run(
            args.folder.resolve(), args.report.resolve(), args.pattern, args.scheduler, args.workers
        )
    except (SetUpError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
