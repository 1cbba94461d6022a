#!/usr/bin/python3
"""Record a redacted copy of a video, and show an annotated one, with one detector for both."""

import argparse
import sys
from pathlib import Path

import gi
import numpy as np

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst

import cudaops

# cudaredact keeps frames for a while, so the screen must not wait for the recording to start.
PIPELINE = """
    filesrc name=input ! decodebin ! cudaresize ! video/x-raw,format=I420 ! tee name=video
    video. ! queue ! cudaresize ! video/x-raw,format=RGB,width=320 ! identity name=model
    ! tee name=boxes
    video. ! queue ! cudaredact name=redact
    ! openh264enc bitrate=4000000 ! h264parse ! matroskamux ! filesink name=output async=false
    video. ! queue ! cudaannotate name=annotate ! videoconvert ! {screen}
    boxes. ! redact.detections
    boxes. ! annotate.detections
"""


def detect(frame: cudaops.Frame) -> list[cudaops.Box]:
    """Stands for your model: it finds what is nearly white."""
    rows, columns = np.nonzero(np.from_dlpack(frame).min(axis=2) > 230)
    if len(rows) == 0:
        return []
    corners = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
    return [cudaops.Box(*corners, label="white", score=0.9)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input")
    parser.add_argument("output", type=Path, help="a new Matroska file, without sound")
    parser.add_argument("--screen", default="autovideosink", help="the sink that shows the boxes")
    args = parser.parse_args()

    Gst.init([])
    description = PIPELINE.format(screen=args.screen)
    pipeline = Gst.parse_launch_full(description, None, Gst.ParseFlags.FATAL_ERRORS)
    pipeline.get_by_name("input").props.location = args.input
    pipeline.get_by_name("output").props.location = str(args.output)
    cudaops.attach(pipeline.get_by_name("model"), detect, every=3)
    Path(args.input).resolve(strict=True)
    args.output.touch(exist_ok=False)
    cudaops.run(pipeline)


if __name__ == "__main__":
    try:
        main()
    except (cudaops.Error, GLib.Error, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped.")
