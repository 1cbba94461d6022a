"""The commands of docs/hdr.md, run as printed, do what the page says."""

from pathlib import Path

import numpy as np

from footage import WithFootage
from recipes import HDR_PAGE, HEIGHT, WIDTH, find_recipe, read_recipes
from support import decode, launch

GRASS = np.s_[300:340, 40:200]
SUN = np.s_[75:95, 275:295]
LOGO_RED = np.s_[28:34, 520:590]


class Hdr(WithFootage):
    def cook(self, name):
        find_recipe(HDR_PAGE, f"{name}.mp4").run(self.folder)

    def frames(self, name, through="identity"):
        return decode(self.folder / f"{name}.mp4", WIDTH, HEIGHT, through=through).astype(float)

    def first_luma(self, name):
        """Of a 10-bit clip."""
        data = launch(
            f"filesrc location={name}.mp4 ! decodebin ! fdsink sync=false", cwd=self.folder
        )
        return np.frombuffer(data, "<u2", WIDTH * HEIGHT).reshape(HEIGHT, WIDTH)

    def test_every_command_on_the_page_has_a_test(self):
        outputs = [f"test_{Path(one.output).stem}_recipe" for one in read_recipes(HDR_PAGE)]
        self.assertCountEqual(outputs, [name for name in dir(self) if name.endswith("_recipe")])

    def test_each_takes_any_footage(self):
        for recipe in read_recipes(HDR_PAGE):
            # HDR is exposed before it is mapped, so it would not come out as its mapped copy does.
            no_gain = {"key=0.3": "max-auto-exposure=0"} if recipe.output == "exposed.mp4" else {}
            for part in recipe.changed(no_gain).pipelines():
                with self.subTest(part.output):
                    self.check_any_footage(part, keeps_hdr="x265enc" in part.command)

    def test_text_on_hdr_has_the_white_of_graphics(self):
        for signal, white in (("pq", 573), ("hlg", 721)):
            data = launch(
                "videotestsrc num-buffers=1 pattern=black "
                f"! video/x-raw,format=I420_10LE,colorimetry=bt2100-{signal} "
                "! textoverlay text=HDR font-desc=60 ! queue ! cudaalphacomp ! fdsink sync=false"
            )
            self.assertEqual(np.frombuffer(data, "<u2").max(), white)

    def test_sdr_recipe(self):
        self.cook("sdr")
        mapped, scene = self.frames("sdr"), self.frames("input")
        self.assertEqual(len(mapped), len(scene))
        # The curve takes its green from 140 to 121, and the other channels with it.
        np.testing.assert_allclose(
            mapped[0][GRASS].mean(axis=(0, 1)),
            scene[0][GRASS].mean(axis=(0, 1)) * 121 / 140,
            atol=4,
        )
        # At 570 cd/m2, it is below the peak, and a little paler than its own 0.58.
        red, _, blue = mapped[0][SUN].mean(axis=(0, 1))
        self.assertAlmostEqual(red, 233, delta=4)
        self.assertAlmostEqual(blue / red, 0.66, delta=0.03)

    def test_both_recipe(self):
        self.cook("both")
        self.assertAlmostEqual(
            np.percentile(self.first_luma("both")[36:60, 510:600], 85), 573, delta=8
        )
        for frames in (self.frames("both-sdr"), self.frames("both", "cudatonemap source-peak=203")):
            np.testing.assert_allclose(
                frames[-1][LOGO_RED].mean(axis=(0, 1)), (0xD8, 0x30, 0x40), atol=8
            )

    def test_advert_recipe(self):
        self.cook("advert")
        back = self.frames("advert", "cudatonemap source-peak=203")
        self.assertLess(np.abs(back - self.frames("speaker")).mean(), 3)
        self.assertLess(self.first_luma("advert").max(), 721)

    def test_exposed_recipe(self):
        self.cook("exposed")
        levels = self.frames("exposed").mean(axis=(1, 2, 3))
        self.assertGreater(levels[0], 1.8 * self.frames("dark")[0].mean())
        self.assertLess(np.ptp(levels[:25]), 2)
        self.assertGreater(levels[25], levels[24] + 30)
        self.assertLess(np.diff(levels[25:]).max(), 0.5)
        self.assertLess(levels[-1], levels[25] - 25)
        # The aim falls from 2.8 stops to 0.33, and after three seconds a twentieth of that is left.
        fixed = self.frames("dark", "cudatonemap exposure=0.45")
        self.assertAlmostEqual(levels[-1], fixed[-1].mean(), delta=2)
