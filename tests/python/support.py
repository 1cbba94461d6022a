"""What the Python tests share: running pipelines, and a folder to work in."""

import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import gi
import numpy as np

gi.require_version("Gst", "1.0")
from gi.repository import GObject as GObject
from gi.repository import Gst as Gst

Gst.init([])

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT = 120


class InFolder(unittest.TestCase):
    """Gives each test an empty folder."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)


class PipelineError(Exception):
    """An element posted an error."""


def run(*command: str | Path, **options: Any) -> bytes:
    """Runs a program that must succeed, and returns its output."""
    result = subprocess.run(command, capture_output=True, timeout=TIMEOUT, **options)
    if result.returncode != 0:
        said = (result.stdout[-2000:] + result.stderr).decode(errors="replace")
        raise AssertionError(f"{command} exited with {result.returncode}:\n{said}")
    output: bytes = result.stdout
    return output


def launch(description: str, **options: Any) -> bytes:
    return run("gst-launch-1.0", "-q", *description.split(), **options)


def decode(
    video: Path, width: int, height: int, video_format: str = "RGB", through: str = "identity"
) -> Any:
    """A file's frames, indexed by frame, row, column and channel."""
    data = launch(
        f"filesrc location={video.name} ! decodebin ! video/x-raw ! {through} ! videoconvert "
        f"! video/x-raw,format={video_format},width={width},height={height} ! fdsink sync=false",
        cwd=video.parent,
    )
    return np.frombuffer(data, np.uint8).reshape(-1, height, width, len(video_format))


def play(pipeline: Gst.Pipeline | str, **inputs: list[bytes]) -> list[Gst.Message]:
    """Feeds each named appsrc, runs to the end, and returns element messages and warnings."""
    if isinstance(pipeline, str):
        pipeline = Gst.parse_launch(pipeline)
    pipeline.set_state(Gst.State.PLAYING)
    for name, buffers in inputs.items():
        for data in buffers:
            pipeline.get_by_name(name).emit("push-buffer", Gst.Buffer.new_wrapped(data))
        pipeline.get_by_name(name).emit("end-of-stream")

    messages: list[Gst.Message] = []
    try:
        while message := pipeline.get_bus().timed_pop(TIMEOUT * Gst.SECOND):
            if message.type == Gst.MessageType.ERROR:
                raise PipelineError(message.parse_error()[0].message)
            if message.type == Gst.MessageType.EOS:
                return messages
            if message.type in (Gst.MessageType.ELEMENT, Gst.MessageType.WARNING):
                messages.append(message)
    finally:
        pipeline.set_state(Gst.State.NULL)
    raise TimeoutError("The pipeline did not end.")


def fields(message: Gst.Message) -> dict[str, Any]:
    structure = message.get_structure()
    names = [structure.nth_field_name(i) for i in range(structure.n_fields())]
    return {name: structure.get_value(name) for name in names}
