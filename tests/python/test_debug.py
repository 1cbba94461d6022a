"""GST_DEBUG tells what was chosen, and what each frame took."""

import os
import re
import subprocess
import unittest

from interface import factories
from support import ROOT, TIMEOUT

PIPELINE = (
    "videotestsrc num-buffers=3 ! video/x-raw,framerate=25/1 ! tee ! cudamulscale name=m "
    "! cudaalphacomp name=c backend=cpu ! cudatonemap ! cudasumln ! cudazerocrossing "
    "! cudaredact regions=<> ! cudaannotate ! cudaresize ! cudastats ! fakesink "
    "videotestsrc num-buffers=1 ! imagefreeze ! m.mask "
    "videotestsrc ! video/x-raw,framerate=50/1 ! c.layer_0"
)


def log(level: int) -> str:
    return subprocess.run(
        ["gst-launch-1.0", "-q", *PIPELINE.split()],
        env={**os.environ, "GST_DEBUG": f"cuda*:{level}", "GST_DEBUG_NO_COLOR": "1"},
        capture_output=True,
        check=True,
        text=True,
        timeout=TIMEOUT,
    ).stderr


class Debug(unittest.TestCase):
    def test_every_element_and_pad_has_a_category_that_is_in_the_manual(self) -> None:
        elements = {factory.get_name() for factory in factories()}
        wanted = elements | {"cudamulscalepad", "cudaalphacomppad"}
        self.assertLessEqual(wanted, set(re.findall(r" DEBUG +(\w+) ", log(5))))
        manual = (ROOT / "docs/troubleshooting.md").read_text()
        self.assertEqual([name for name in wanted if f"`{name}`" not in manual], [])

    def test_level_5_gives_the_reasons_and_nothing_a_frame(self) -> None:
        said = log(5)
        self.assertIn("<c> back end cpu: it was asked for", said)
        self.assertIn("<c> writing frames in place: they are writable", said)
        self.assertIn("<c> layer_0 asks upstream for 6 more buffers", said)
        self.assertNotIn("takes from", said)

    def test_level_6_names_the_layer_frame_of_each_main_frame(self) -> None:
        taken = re.findall(r"at 0:00:00.(...)0+ takes from layer_0: the frame at .{8}(...)", log(6))
        self.assertEqual(taken, [("000", "000"), ("040", "040"), ("080", "080")])
