"""The examples and recipes that need a GPU. With none this exits with 77, a skip to Meson."""

import itertools
import subprocess
import sys
import unittest

import test_examples
from footage import KINDS, WithFootage, watch, with_clip
from recipes import BROADCAST_PAGE, HDR_PAGE, PAGE, Recipe, read_recipes
from support import TIMEOUT, Gst, run
from test_examples import PROGRAMS


class GpuExamples(unittest.TestCase):
    def test_the_elements_use_the_applications_context(self) -> None:
        lines = run(PROGRAMS / "shared_context").decode().splitlines()
        self.assertEqual([line.split()[-1] for line in lines[:5]], ["102.00"] * 5)
        self.assertEqual(
            lines[5:], [f"{name} used the application's context" for name in ("dimmer", "meter")]
        )

    def test_the_npp_port_gives_the_cpus_results(self) -> None:
        self.assertEqual(run(PROGRAMS / "npp_port_cuda"), test_examples.NppPort.EXPECTED)


def for_this_card(recipe: Recipe) -> Recipe:
    """What the manual says to run on this card and this GStreamer."""
    version = Gst.version()[:2]
    command = recipe.for_nvenc().command
    for nvenc, on_cpu in (
        ("nvh264enc", "openh264enc bitrate=4000000"),
        ("nvh265enc", "x265enc speed-preset=ultrafast"),
    ):
        name = nvenc.replace("nv", "nvcuda") if version < (1, 26) else nvenc
        if not Gst.ElementFactory.find(name):
            name = f"cudadownload ! video/x-raw ! videoconvert ! {on_cpu}"
        command = command.replace(nvenc, name)
    return Recipe(f"export GST_PLUGIN_FEATURE_RANK=nvh264dec:MAX,nvh265dec:MAX\n{command}")


@unittest.skipUnless(Gst.ElementFactory.find("nvh264dec"), "no NVDEC")
class NvidiaRecipes(WithFootage):
    def test_a_viewer_sees_the_same_of_both_forms(self) -> None:
        recipes = [one for page in (PAGE, BROADCAST_PAGE, HDR_PAGE) for one in read_recipes(page)]
        parts = [part for one in recipes for part in one.pipelines() if ".mp4" in part.output]
        for part, kind in itertools.product(parts, KINDS):
            with self.subTest(part.output, kind=kind):
                first = with_clip(part, f"footage/{kind}.mp4")
                wanted = watch(first.run(self.folder))
                self.check_same(watch(for_this_card(first).run(self.folder)), wanted)


if __name__ == "__main__":
    if subprocess.run(PROGRAMS / "shared_context", timeout=TIMEOUT).returncode == 77:
        sys.exit(77)
    unittest.main()
