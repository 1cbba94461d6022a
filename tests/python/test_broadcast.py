"""The commands of docs/broadcast.md, run as printed, do what the page says."""

from pathlib import Path

import numpy as np

from footage import WithFootage, watch, with_clip
from recipes import BROADCAST_PAGE, HEIGHT, WIDTH, find_recipe, read_recipes
from support import decode

LOGO_RED = (0xD8, 0x30, 0x40)
SHIRT = (0x28, 0x30, 0x48)


def near(pixels, colour, within=30):
    return np.abs(np.subtract(pixels, colour, dtype=np.int16)).max(axis=-1) < within


def box_of(marks):
    """Left, top, right and bottom of the rows and columns that have more than a stray mark."""
    columns, rows = (np.flatnonzero(marks.sum(axis=axis) > 2) for axis in (0, 1))
    return columns[0], rows[0], columns[-1] + 1, rows[-1] + 1


def changed_pixels(frames, before):
    return (~near(frames, before, 60)).sum(axis=(-2, -1))


class Broadcast(WithFootage):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.programme = decode(cls.folder / "programme.mp4", WIDTH, HEIGHT)

    def cook(self, name, size=(WIDTH, HEIGHT)):
        return decode(find_recipe(BROADCAST_PAGE, f"{name}.mp4").run(self.folder), *size)

    def assert_box(self, marks, wanted):
        np.testing.assert_allclose(box_of(marks), wanted, atol=2)

    def test_every_command_on_the_page_has_a_test(self):
        outputs = [f"test_{Path(one.output).stem}_recipe" for one in read_recipes(BROADCAST_PAGE)]
        self.assertCountEqual(outputs, [name for name in dir(self) if name.endswith("_recipe")])

    def test_each_takes_any_footage(self):
        for recipe in read_recipes(BROADCAST_PAGE):
            with self.subTest(recipe.output):
                self.check_any_footage(recipe)

    def test_a_disc_stays_round_and_in_its_place_on_the_wall(self):
        for kind in ("anamorphic", "turned"):
            wall = with_clip(find_recipe(BROADCAST_PAGE, "wall.mp4"), f"footage/{kind}.mp4")
            cell = watch(wall.run(self.folder), WIDTH, HEIGHT).frames[0, :180, :320]
            self.assert_box(near(cell, (0x30, 0x40, 0xC0)), (20, 70, 100, 150))

    def test_channel_recipe(self):
        frames = self.cook("channel")
        self.assertEqual(len(frames), 75)
        for number, left, width in ((24, 0, 640), (25, 0, 640), (49, 0, 640), (50, 219, 202)):
            right = left + 0.96 * width
            wanted = (right - 0.2 * width, 14.4, right, 14.4 + 0.08 * width)
            self.assert_box(near(frames[number, :100], LOGO_RED), wanted)

    def test_upright_recipe(self):
        frames = self.cook("upright", (HEIGHT, WIDTH))
        self.assertEqual(len(frames), 25)
        for frame in frames:
            self.assert_box(near(frame, 0, 20), (57, 341, 314, 484))

    def test_titles_recipe(self):
        frames = self.cook("titles")
        discs = near(frames[:, 24:88, 552:616], LOGO_RED, 60)
        self.assertLess((discs[20:] != discs[:-20]).mean(axis=(1, 2)).max(), 0.02)
        self.assertGreater((discs[1:] != discs[:-1]).mean(axis=(1, 2)).min(), 0.04)

        bar = np.s_[:, 284:292, 4:24]
        before, after = (clip[bar].mean(axis=(1, 2))[:, 1] for clip in (self.programme, frames))
        opacity = (before - after) / (before - 30) / (230 / 255)
        seconds = np.arange(200) / 25
        wanted = np.clip((seconds - 2) / 0.5, 0, 1) * np.clip((6 - seconds) / 0.5, 0, 1)
        np.testing.assert_allclose(opacity, wanted, atol=0.06)

    def test_subtitled_recipe(self):
        frames = self.cook("subtitled")
        clock = changed_pixels(frames[:, :80, :200], self.programme[:, :80, :200])
        self.assertGreater(clock.min(), 300)
        words = changed_pixels(frames[:, 280:], self.programme[:, 280:]) > 300
        self.assertEqual(list(np.flatnonzero(words)), [*range(25, 75), *range(125, 175)])

    def test_presenter_recipe(self):
        frame = self.cook("presenter")[0]
        scene = decode(self.folder / "input.mp4", WIDTH, HEIGHT)[0]
        self.assert_box(~near(frame, scene), (22, 142, 218, 360))
        self.assertTrue(near(frame[330, 120], SHIRT, 12))
        self.assertLess(near(frame, (0x14, 0xB8, 0x34), 40).sum(), 20)

    def test_wall_recipe(self):
        frames = self.cook("wall")
        self.assertEqual(len(frames), 75)
        is_dead = near(frames[:, 340, 400], 0x20)
        # The canvas is live: it starts a little late, and perhaps before a decoder has.
        last = np.flatnonzero(is_dead)[-1]
        self.assertEqual(list(is_dead[last - 20 : last + 2]), [False, *[True] * 20, False])
        self.assertLessEqual(last, 49)
        for left, top in ((0, 0), (320, 0), (0, 180), (320, 180)):
            self.assertGreater(
                near(frames[40, top : top + 40, left : left + 90], 255, 70).sum(), 30
            )
        self.assertTrue(near(frames[40, 170, 480], SHIRT, 12))

    def test_mosaic_recipe(self):
        frames = self.cook("mosaic")
        self.assertEqual(len(frames), 200)
        self.assertTrue(near(frames[-1, 170, 480], SHIRT, 12))
        self.assert_box(~near(frames[-1, 184:, :316], 0), (109, 0, 211, 176))
        self.assertLess(
            np.abs(frames[-1, 180:, 320:] - frames[99, :180, :320].astype(int)).mean(), 4
        )
