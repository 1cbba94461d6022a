"""Errors reach the bus whatever the program loaded before GStreamer.

Debian's GStreamer brings libunwind, whose symbols can displace those that libstdc++ was bound to.
A C++ exception then passes between two unwinders, and crashes.
"""

import sys
import unittest

from support import run

PROGRAM = """
import ctypes
for library in {libraries}:
    ctypes.CDLL(library)

import gi
gi.require_version("Gst", "1.0")
from gi.repository import Gst

Gst.init([])
pipeline = Gst.parse_launch("videotestsrc ! cudasumln location=/ ! fakesink")
pipeline.set_state(Gst.State.PLAYING)
print(pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR).parse_error()[0].message)
pipeline.set_state(Gst.State.NULL)
"""


class Hosts(unittest.TestCase):
    def check_error_after_loading(self, *libraries: str) -> None:
        printed = run(sys.executable, "-c", PROGRAM.format(libraries=libraries))
        self.assertIn(b'Could not open "/"', printed)

    def test_gstreamer_is_loaded_first(self) -> None:
        self.check_error_after_loading()

    def test_the_cpp_runtime_is_loaded_first_as_by_pillow_or_matplotlib(self) -> None:
        self.check_error_after_loading("libstdc++.so.6")
