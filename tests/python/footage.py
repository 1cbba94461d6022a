"""One short scene, stored in the ways that cameras store video, and what a viewer sees of a file.

FFmpeg writes the clips and plays the results, so that GStreamer does not judge itself.
"""

import re
import subprocess
import tempfile
import unittest
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from make_samples import mark_as_turned_right
from recipes import Recipe, make_samples
from support import TIMEOUT, launch, run

TO_BT709 = "scale=out_color_matrix=bt709,format=yuv444p"
BT709 = "setparams=color_primaries=bt709:color_trc=bt709:colorspace=bt709:range=tv"
TO_HLG = "zscale=p=bt2020:t=arib-std-b67:m=bt2020nc:npl=300"
TURN = "transpose=cclock"
H264 = "-c:v libx264 -preset superfast -qp 8"
HEVC = "-c:v libx265 -preset ultrafast -x265-params qp=8:log-level=none"
# For each kind: FFmpeg's filters, and its encoder.
KINDS = {
    "plain": ("format=yuv420p", H264),
    "turned": (f"{TURN},format=yuv420p", H264),
    "anamorphic": ("scale=iw*3/4:ih,format=yuv420p", H264),
    "interlaced": ("interlace=lowpass=0,scale=interl=1,format=yuv420p", f"{H264} -flags +ildct"),
    "422": ("format=yuv422p", H264),
    "hdr": (f"{TO_HLG},format=yuv420p10le", HEVC),
    "turned-hdr": (f"{TURN},{TO_HLG},format=yuv420p10le", HEVC),
}
# In codes, for the mean of any 8x8 pixels. Two encodings of a sharp edge differ by up to 20.
TOLERANCE = 32


def scene(frame: int) -> Image.Image:
    """A disc off the centre, and a green bar that moves by its own width between two fields."""
    picture = Image.new("RGB", (320, 180), "#c08060")
    pen = ImageDraw.Draw(picture)
    pen.ellipse((20, 70, 99, 149), "#3040c0")
    pen.rectangle((128 + 16 * frame, 0, 143 + 16 * frame, 179), "#107020")
    return picture


def write_footage(folder: Path, frames: Iterable[Image.Image]) -> None:
    """Writes KIND.mp4 at 50 frames or fields a second, and hdr.mp4 in SDR as mapped.mp4."""
    folder.mkdir()
    pictures = list(frames)
    command = f"ffmpeg -f rawvideo -pix_fmt rgb24 -r 50 -s {pictures[0].width}x{pictures[0].height}"
    command += " -i -"
    for kind, (filters, encoder) in KINDS.items():
        command += f" -vf {TO_BT709},setsar=1,{BT709},{filters} {encoder} {kind}.mp4"
    run(*command.split(), input=b"".join(picture.tobytes() for picture in pictures), cwd=folder)
    for clip in folder.glob("turned*"):
        mark_as_turned_right(clip)
    launch(
        "filesrc location=hdr.mp4 ! decodebin ! cudatonemap ! video/x-raw,format=I420 "
        "! openh264enc bitrate=8000000 ! h264parse ! mp4mux ! filesink location=mapped.mp4",
        cwd=folder,
    )


def with_clip(recipe: Recipe, clip: str) -> Recipe:
    """Puts `clip` in place of the cameras and the footage, and leaves nothing to the clock."""
    command = recipe.command
    for pattern, replacement in (
        (r"(input|programme|speaker|studio|phone|anamorphic|uneven|hdr|dark|face|call)\.mp4", clip),
        (r"videotestsrc [^!]*! video/x-raw,format=YUY2\S*", f"filesrc location={clip} ! decodebin"),
        ("is-live=true num-buffers=75", "num-buffers=4"),
        ("leaky=downstream", ""),
        ("clockoverlay", "clockoverlay time-format=12:00"),
        (r"start-time=\d+ \S+fade-in=\d+", "start-time=0"),
        # That mask is for portrait video.
        ("phone-mask.png", "privacy.png"),
    ):
        command = re.sub(pattern, replacement, command)
    assert clip in command, command
    return Recipe(command)


@dataclass
class Seen:
    """A clip as a player shows it: turned by its tag, and decoded by its own matrix."""

    frames: Any
    aspect: float
    transfer: str


def watch(clip: Path, width: int = 40, height: int = 22) -> Seen:
    filters = f"showinfo,scale={width}:{height}:flags=area+full_chroma_int+accurate_rnd"
    output = f"-an -vf {filters} -vsync passthrough -pix_fmt rgb24 -f rawvideo -"
    result = subprocess.run(
        ["ffmpeg", "-nostdin", "-i", clip, *output.split()], capture_output=True, timeout=TIMEOUT
    )
    log = result.stderr.decode(errors="replace")
    found = re.search(r"sar:(\d+)/(\d+) s:(\d+)x(\d+).*?color_trc:(\S+)", log, re.S)
    assert found, log
    across, down, columns, rows = map(int, found.groups()[:4])
    frames = np.frombuffer(result.stdout, np.uint8).reshape(-1, height, width, 3).astype(int)
    return Seen(frames, (across / down or 1) * columns / rows, found[5])


class WithFootage(unittest.TestCase):
    """Works in a folder with the sample files, and the scene in footage/."""

    folder: Path
    needs_samples = True

    @classmethod
    def setUpClass(cls) -> None:
        parent = tempfile.TemporaryDirectory()
        cls.addClassCleanup(parent.cleanup)
        cls.folder = make_samples(Path(parent.name)) if cls.needs_samples else Path(parent.name)
        write_footage(cls.folder / "footage", map(scene, range(8)))

    def check_same(self, seen: Seen, wanted: Seen) -> None:
        self.assertAlmostEqual(seen.aspect, wanted.aspect, delta=0.01)
        self.assertEqual(seen.transfer, wanted.transfer)
        self.assertEqual(len(seen.frames), len(wanted.frames))
        self.assertLess(np.abs(seen.frames - wanted.frames).max(), TOLERANCE)

    def check_kinds(self, result_of: Callable[[str], Seen], keeps_hdr: bool = False) -> None:
        """However the scene is stored, a viewer sees the same result."""
        plain = result_of("footage/plain.mp4")
        for kind in ("turned", "anamorphic", "interlaced", "422"):
            with self.subTest(kind):
                self.check_same(result_of(f"footage/{kind}.mp4"), plain)
        with self.subTest("turned-hdr"):
            seen = result_of("footage/turned-hdr.mp4")
            self.check_same(seen, result_of(f"footage/{'hdr' if keeps_hdr else 'mapped'}.mp4"))
            self.assertEqual(seen.transfer, "arib-std-b67" if keeps_hdr else "bt709")

    def check_any_footage(self, recipe: Recipe, keeps_hdr: bool = False) -> None:
        self.check_kinds(lambda clip: watch(with_clip(recipe, clip).run(self.folder)), keeps_hdr)
