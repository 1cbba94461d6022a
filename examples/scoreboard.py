#!/usr/bin/python3
"""Live video with a logo that fades in, and a scoreboard that shows each line you type."""

import argparse
import sys
import threading

import gi
from PIL import Image, ImageDraw, ImageFont

gi.require_version("Gst", "1.0")
gi.require_version("GstController", "1.0")
from gi.repository import GLib, Gst, GstController

SOURCE = "videotestsrc is-live=true ! video/x-raw,width=640,height=360"
SINK = "videoconvert ! autovideosink"
# With sync=false a board shows as soon as it arrives, and the video never waits for one.
PIPELINE = """
    {source} ! cudatonemap ! cudaresize fields=all ! cudaalphacomp name=mix
        layer_0::sync=false layer_0::anchor=top-left layer_0::xpos=20 layer_0::ypos=20
        layer_1::anchor=top-right layer_1::xpos=20 layer_1::ypos=20
    ! {sink}
    appsrc name=board format=time ! mix.layer_0
    appsrc name=logo format=time ! mix.layer_1
"""
FADE = {0: 0.0, Gst.SECOND: 1.0}


def draw_board(text: str) -> Image.Image:
    font = ImageFont.truetype("DejaVuSans-Bold.ttf", 24)
    board = Image.new("RGBA", (round(font.getlength(text)) + 24, 40), (10, 20, 60, 220))
    ImageDraw.Draw(board).text((12, 20), text, "white", font, anchor="lm")
    return board


def draw_logo() -> Image.Image:
    logo = Image.new("RGBA", (256, 256))
    ImageDraw.Draw(logo).ellipse((0, 0, 255, 255), "orange", "white", 24)
    return logo.reduce(4)


def push(appsrc: Gst.Element, picture: Image.Image) -> None:
    """The caps go with the picture, so each may have a size of its own."""
    caps = f"video/x-raw,format=RGBA,width={picture.width},height={picture.height},framerate=0/1"
    appsrc.props.caps = Gst.Caps.from_string(caps)
    appsrc.emit("push-buffer", Gst.Buffer.new_wrapped(picture.tobytes()))


def fade_in(layer: Gst.Pad) -> None:
    curve = GstController.InterpolationControlSource(mode=GstController.InterpolationMode.LINEAR)
    for stream_time, alpha in FADE.items():
        curve.set(stream_time, alpha)
    layer.add_control_binding(
        GstController.DirectControlBinding.new_absolute(layer, "alpha", curve)
    )


def show_typed_lines(pipeline: Gst.Pipeline) -> None:
    try:
        with open(sys.stdin.fileno(), errors="replace", closefd=False) as lines:
            for line in lines:
                push(pipeline.get_by_name("board"), draw_board(line.strip()))
    finally:
        # Sending the end to a live pipeline that is still starting can deadlock GStreamer.
        pipeline.get_state(Gst.CLOCK_TIME_NONE)
        pipeline.send_event(Gst.Event.new_eos())


def broadcast(pipeline: Gst.Pipeline) -> None:
    fade_in(pipeline.get_by_name("mix").get_static_pad("layer_1"))
    pipeline.set_state(Gst.State.PLAYING)
    logo = pipeline.get_by_name("logo")
    push(logo, draw_logo())
    logo.emit("end-of-stream")  # One frame and the end make a still, which is held.
    print("Type a score and press Enter. Ctrl-D ends.", file=sys.stderr)
    threading.Thread(target=show_typed_lines, args=[pipeline], daemon=True).start()

    end = None
    while end is None:
        # The timeout lets Ctrl-C through.
        end = pipeline.get_bus().timed_pop_filtered(
            100 * Gst.MSECOND, Gst.MessageType.EOS | Gst.MessageType.ERROR
        )
    pipeline.set_state(Gst.State.NULL)
    if end.type == Gst.MessageType.ERROR:
        raise end.parse_error()[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", default=SOURCE, help="default: %(default)s")
    parser.add_argument("--sink", default=SINK, help="default: %(default)s")
    description = PIPELINE.format_map(vars(parser.parse_args()))
    Gst.init([])
    try:
        broadcast(Gst.parse_launch_full(description, None, Gst.ParseFlags.FATAL_ERRORS))
    except GLib.Error as error:
        sys.exit(error.message)


if __name__ == "__main__":
    main()
