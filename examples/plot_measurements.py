#!/usr/bin/python3
"""Plot a media file's brightness, sharpness, motion and crossing rates, with its events marked."""

import argparse
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gi
import numpy as np
from matplotlib.figure import Figure
from tqdm import tqdm

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst

ZONE_COLUMNS, ZONE_ROWS = 16, 9
# What to do with the first stream of each kind. The names are those of Measurements' fields.
BRANCHES = {
    "video/x-raw": "videoconvert ! cudasumln name=luminance domain=linear "
    f"zone-columns={ZONE_COLUMNS} zone-rows={ZONE_ROWS} ! cudazerocrossing name=video_rate "
    "! cudastats domain=normalized",
    "audio/x-raw": "audioconvert ! cudazerocrossing name=audio_rate interval=50000000",
}
STATES = {
    "black-end": ("black", "grey"),
    "flat-end": ("one colour", "orchid"),
    "freeze-end": ("frozen", "skyblue"),
    "bars-end": ("black bars", "khaki"),
}


class MediaError(Exception):
    """The file could not be measured."""


@dataclass
class Series:
    seconds: list[float] = field(default_factory=list)
    values: list[float] = field(default_factory=list)


@dataclass
class Measurements:
    luminance: Series = field(default_factory=Series)
    video_rate: Series = field(default_factory=Series)
    audio_rate: Series = field(default_factory=Series)
    mean: Series = field(default_factory=Series)
    sharpness: Series = field(default_factory=Series)
    motion: Series = field(default_factory=Series)
    events: list[tuple[str, float, float]] = field(default_factory=list)  # Name, time, duration.
    zone_log_sums: Any = field(default_factory=lambda: np.zeros((ZONE_ROWS, ZONE_COLUMNS)))

    def add(self, message: Gst.Message) -> None:
        figures = message.get_structure()
        kind, element = figures.get_name(), message.src.get_name()
        if not kind.startswith("cuda"):
            return
        time = figures.get_value("stream-time")
        seconds = np.nan if time == Gst.CLOCK_TIME_NONE else time / Gst.SECOND
        if kind == "cudastats-event":
            duration = figures.get_value("duration") / Gst.SECOND
            self.events.append((figures.get_value("event"), seconds, duration))
            return
        if kind == "cudasumln":
            self.zone_log_sums += np.log(figures.get_value("zones")).reshape(ZONE_ROWS, -1)
        fields = {
            "cudasumln": {element: "geometric-mean"},
            "cudazerocrossing": {element: "rate"},
            "cudastats": {name: name for name in ("mean", "sharpness", "motion")},
        }
        for name, figure in fields[kind].items():
            series = getattr(self, name)
            series.seconds.append(seconds)
            series.values.append(figures.get_value(figure))

    def zones(self) -> Any:
        """Each zone's log-average luminance over all frames."""
        return np.exp(self.zone_log_sums / len(self.luminance.values))


def make_pipeline(path: Path) -> Gst.Pipeline:
    pipeline = Gst.parse_launch("filesrc name=file ! decodebin name=decoder")
    # GStreamer's strings are UTF-8 and a path need not be; a URI can spell any bytes.
    pipeline.get_by_name("file").set_uri(path.absolute().as_uri())
    waiting = {
        kind: Gst.parse_bin_from_description(f"{branch} ! fakesink async=false", True)
        for kind, branch in BRANCHES.items()
    }

    def link(_decoder: Gst.Element, pad: Gst.Pad) -> None:
        caps = pad.query_caps(None)
        kind = caps.to_string().partition(",")[0].partition("(")[0]
        if (branch := waiting.pop(kind, None)) is not None:
            pipeline.add(branch)
            branch.sync_state_with_parent()
            pad.link(branch.get_static_pad("sink"))

    pipeline.get_by_name("decoder").connect("pad-added", link)
    return pipeline


def show_progress(pipeline: Gst.Pipeline, bar: Any) -> None:
    has_duration, duration = pipeline.query_duration(Gst.Format.TIME)
    has_position, position = pipeline.query_position(Gst.Format.TIME)
    if has_duration and has_position and duration > 0:
        bar.update(max(0, min(100, 100 * position // duration) - bar.n))


def collect(pipeline: Gst.Pipeline, bar: Any) -> Measurements:
    measurements = Measurements()
    while True:
        # The timeout lets Ctrl-C through.
        message = pipeline.get_bus().timed_pop(100 * Gst.MSECOND)
        if message is None:
            continue
        if message.type == Gst.MessageType.ERROR:
            raise MediaError(message.parse_error()[0].message)
        if message.type == Gst.MessageType.EOS:
            bar.update(bar.total - bar.n)
            return measurements
        if message.type == Gst.MessageType.ELEMENT:
            measurements.add(message)
            show_progress(pipeline, bar)


def measure(path: Path) -> Measurements:
    Gst.init([])
    if not Gst.ElementFactory.find("cudasumln"):
        raise MediaError("The cudaops plugin was not found; set GST_PLUGIN_PATH to its folder.")
    if not path.exists():
        raise MediaError("No such file.")
    pipeline = make_pipeline(path)
    pipeline.set_state(Gst.State.PLAYING)
    try:
        with tqdm(total=100, desc="Measuring", unit="%", leave=False) as bar:
            measurements = collect(pipeline, bar)
    finally:
        pipeline.set_state(Gst.State.NULL)
    if not measurements.luminance.values and not measurements.audio_rate.values:
        raise MediaError("It holds no video or audio that can be decoded.")
    return measurements


def mark_events(axes: Any, events: list[tuple[str, float, float]]) -> None:
    for name, seconds, duration in events:
        if name == "scene-change":
            axes.axvline(seconds, color="crimson", linestyle="--", linewidth=1, label="cut")
        elif name.endswith("-end"):
            label, colour = STATES[name]
            axes.axvspan(seconds - duration, seconds, color=colour, alpha=0.35, label=label)


def draw(measurements: Measurements, title: str) -> Figure:
    curves = [
        (measurements.luminance, "Log-average luminance, in linear light"),
        (measurements.video_rate, "Crossings of mid-level luma, per pixel pair"),
        (measurements.mean, "Mean luma, from 0 to 1"),
        (measurements.sharpness, "Sharpness: the mean square of the Laplacian"),
        (measurements.motion, "Motion: the mean difference from the frame before"),
        (measurements.audio_rate, "Audio: zero crossings, per sample pair"),
    ]
    curves = [curve for curve in curves if curve[0].values]
    has_video = bool(measurements.luminance.values)

    figure = Figure(figsize=(11, 2 + 1.1 * len(curves)), layout="constrained")
    figure.suptitle(title, parse_math=False)
    grid = figure.add_gridspec(len(curves), 2 if has_video else 1)
    axes: Any = None
    for row, (series, name) in enumerate(curves):
        axes = figure.add_subplot(grid[row, 0], sharex=axes)
        marker = "o" if len(series.values) == 1 else ""
        axes.plot(series.seconds, series.values, color=f"C{row}", marker=marker)
        axes.set_title(name, loc="left")
        axes.grid(alpha=0.3)
        axes.tick_params(labelbottom=row == len(curves) - 1)
        mark_events(axes, measurements.events)
    axes.set_xlabel("seconds")
    marks, labels = axes.get_legend_handles_labels()
    if kinds := dict(zip(labels, marks, strict=True)):
        figure.legend(kinds.values(), kinds.keys(), loc="upper right", ncol=len(kinds))

    if has_video:
        axes = figure.add_subplot(grid[1:4, 1], xlabel="zone column", ylabel="zone row")
        axes.set_title("Log-average luminance by zone, over the whole file", loc="left")
        image = axes.imshow(measurements.zones(), cmap="magma")
        figure.colorbar(image, label="linear light", location="bottom")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("media", type=Path, help="a video or audio file")
    parser.add_argument(
        "-o", "--output", type=Path, default="measurements.png", help="default: %(default)s"
    )
    args = parser.parse_args()
    try:
        measurements = measure(args.media)
    except (MediaError, GLib.Error) as error:
        sys.exit(f"Could not measure {args.media}: {error}")
    title = os.fsencode(args.media.name).decode(errors="replace")
    try:
        draw(measurements, title).savefig(args.output)
    except (OSError, ValueError) as error:
        sys.exit(f"Could not write {args.output}: {error}")
    print(f"Wrote {args.output}")


if __name__ == "__main__":
    main()
