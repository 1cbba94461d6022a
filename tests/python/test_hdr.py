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
            for part in recipe.pipelines():
                with self.subTest(part.output):
                    self.check_any_footage(part, keeps_hdr="x265enc" in part.command)

    def test_sdr_recipe(self):
        self.cook("sdr")
        mapped, scene = self.frames("sdr"), self.frames("input")
        self.assertEqual(len(mapped), len(scene))
        np.testing.assert_allclose(
            mapped[0][GRASS].mean(axis=(0, 1)), scene[0][GRASS].mean(axis=(0, 1)), atol=4
        )
        # Five times as bright as white, and still yellow.
        red, _, blue = mapped[0][SUN].mean(axis=(0, 1))
        self.assertGreater(red, 245)
        self.assertAlmostEqual(blue / red, 0x90 / 0xF8, delta=0.03)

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
        back = self.frames("advert", "cudatonemap")
        dark = self.frames("speaker").max(axis=3) < 150
        self.assertLess(np.abs(back - self.frames("speaker"))[dark].mean(), 3)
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
