"""Messages are plain values in Python, with no overrides installed, and in gst-launch-1.0 -m."""

import math
import unittest

import numpy as np

from support import Gst, fields, play, run

VIDEO = "appsrc name=src format=time caps=video/x-raw,format=GRAY8,width=4,height=2,framerate=25/1"
FRAME = bytes([2, 8, 0, 200, 8, 2, 200, 200])


class Messages(unittest.TestCase):
    def test_a_sum_has_floats_integers_and_a_list_of_zones(self) -> None:
        [message] = play(f"{VIDEO} ! cudasumln name=meter zone-columns=2 ! fakesink", src=[FRAME])
        self.assertTrue(message.has_name("cudasumln"))
        self.assertEqual(message.src.get_name(), "meter")
        figures = fields(message)
        self.assertEqual((figures["count"], figures["floored"]), (8, 1))
        self.assertIs(type(figures["count"]), int)
        self.assertAlmostEqual(figures["sum-ln"], math.log(16 * 16 * 200**3), delta=5e-6)
        self.assertIs(type(figures["zones"]), list)
        np.testing.assert_allclose(figures["zones"], [4, 200**0.75], rtol=1e-6)

    def test_an_unknown_time_is_clock_time_none(self) -> None:
        messages = play(f"{VIDEO} ! cudazerocrossing ! fakesink", src=[FRAME, FRAME])
        self.assertEqual(fields(messages[1])["timestamp"], Gst.CLOCK_TIME_NONE)

    def test_audio_has_times_a_frequency_and_a_list_of_channels(self) -> None:
        messages = play(
            "audiotestsrc freq=1000 num-buffers=1 samplesperbuffer=9600 "
            "! audio/x-raw,format=F32LE,rate=48000,channels=2 "
            "! cudazerocrossing interval=100000000 ! fakesink"
        )
        figures = fields(messages[1])
        for name in ("timestamp", "stream-time", "running-time", "duration"):
            self.assertEqual(figures[name], Gst.SECOND // 10, name)
        self.assertAlmostEqual(figures["frequency"], 1000, delta=5)
        self.assertEqual(figures["channels"], [figures["rate"]] * 2)

    def test_gst_launch_prints_every_figure(self) -> None:
        description = (
            "videotestsrc num-buffers=1 pattern=white ! video/x-raw,format=RGB,width=4,height=2 "
            "! cudazerocrossing zone-rows=2 ! fakesink"
        )
        self.assertIn(
            "crossings=(double)0, count=(guint64)6, rate=(double)0, zones=(GValueArray)< 0, 0 >",
            run("gst-launch-1.0", "-m", *description.split()).decode(),
        )
