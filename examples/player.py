#!/usr/bin/python3
"""Play a file in playbin, dimmed and with a logo, and print its brightness once a second."""

import argparse
import sys
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst

# The first element's sink pad and the last one's src pad are left free, and become the bin's.
FILTER = """
    cudatonemap ! cudaresize fields=all ! cudamulscale gain=0.8
    ! cudaalphacomp name=mix layer_0::anchor=top-left layer_0::xpos=16 layer_0::ypos=16
      layer_0::required=true
    ! cudasumln domain=linear interval=1000000000
    filesrc name=logo ! pngdec ! mix.layer_0
"""


def make_player(video: Path, logo: Path, video_sink: str, audio_sink: str) -> Gst.Element:
    def make_bin(description: str) -> Gst.Bin:
        return Gst.parse_bin_from_description_full(
            description, True, None, Gst.ParseFlags.FATAL_ERRORS
        )

    video_filter = make_bin(FILTER)
    video_filter.get_by_name("logo").set_uri(logo.absolute().as_uri())
    player = Gst.ElementFactory.make("playbin")
    player.props.uri = video.absolute().as_uri()
    player.props.video_filter = video_filter
    player.props.video_sink = make_bin(video_sink)
    player.props.audio_sink = make_bin(audio_sink)
    return player


def read_bus(bus: Gst.Bus) -> None:
    while True:
        # The timeout lets Ctrl-C through.
        message = bus.timed_pop(100 * Gst.MSECOND)
        if message is None:
            continue
        if message.type == Gst.MessageType.EOS:
            return
        if message.type == Gst.MessageType.ERROR:
            raise message.parse_error()[0]
        if message.has_name("cudasumln"):
            figures = message.get_structure()
            seconds = figures.get_value("stream-time") / Gst.SECOND
            print(f"{seconds:7.2f} s  {figures.get_value('geometric-mean'):.4f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("logo", type=Path, help="a PNG file")
    parser.add_argument("--video-sink", default="autovideosink", help="default: %(default)s")
    parser.add_argument("--audio-sink", default="autoaudiosink", help="default: %(default)s")
    args = parser.parse_args()
    for path in (args.video, args.logo):
        if not path.exists():
            sys.exit(f"No such file: {path}")
    Gst.init([])
    try:
        player = make_player(**vars(args))
        player.set_state(Gst.State.PLAYING)
        try:
            read_bus(player.get_bus())
        finally:
            player.set_state(Gst.State.NULL)
    except GLib.Error as error:
        sys.exit(error.message)


if __name__ == "__main__":
    main()
