"""The commands of docs/recipes.md, run as printed, do what the page says."""

import csv
import os
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from footage import KINDS, WithFootage, watch, with_clip
from recipes import HEIGHT, PAGE, WIDTH, Recipe, code_blocks, find_recipe, read_recipes
from support import decode, launch, run

# The mean error, in codes, that H.264 and videoconvert may add.
CODEC_ERROR = 5
ENGLISH = {**os.environ, "LC_ALL": "C"}


def block_differences(first: Any, second: Any) -> Any:
    """Compares the mean colours of 4x4 blocks, which 4:2:0 keeps even at sharp edges."""
    blocks = np.subtract(first, second, dtype=float).reshape(HEIGHT // 4, 4, WIDTH // 4, 4, 3)
    return np.abs(blocks.mean(axis=(1, 3))).mean(axis=2)


class Recipes(WithFootage):
    scene: Any

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.scene = cls.frames("input.mp4")

    @classmethod
    def frames(cls, name: str) -> Any:
        return decode(cls.folder / name, WIDTH, HEIGHT)

    def picture(self, name: str) -> Any:
        """An image file, stretched to the frame, from 0 to 1."""
        with Image.open(self.folder / name) as image:
            stretched = image.convert("RGB").resize((WIDTH, HEIGHT), Image.Resampling.BILINEAR)
        return np.asarray(stretched) / 255

    def cook(self, output: str) -> None:
        find_recipe(PAGE, output).run(self.folder)

    def check(self, output: str, before: Any, after: Any) -> None:
        """The recipe turns the last frame, `before`, into `after`, and keeps the frame count."""
        self.cook(output)
        frames = self.frames(output)
        self.assertEqual(len(frames), len(self.scene))
        error = block_differences(frames[-1], after)
        changed = block_differences(before, after) > 4 * CODEC_ERROR
        self.assertGreater(changed.sum(), 100)
        self.assertLess(error[changed].mean(), CODEC_ERROR)
        self.assertLess(error[~changed].mean(), CODEC_ERROR)

    def test_every_command_on_the_page_has_a_test(self) -> None:
        outputs = [f"test_{Path(recipe.output).stem}_recipe" for recipe in read_recipes()]
        self.assertCountEqual(
            set(outputs), [name for name in dir(self) if name.endswith("_recipe")]
        )

    def test_each_takes_any_footage(self) -> None:
        for recipe in read_recipes():
            if recipe.output not in ("brightness.csv", "detected.mp4"):
                with self.subTest(recipe.output):
                    self.check_any_footage(recipe)

    def test_the_detectors_mask_fits_any_footage(self) -> None:
        for kind in KINDS:
            recipe = with_clip(find_recipe(PAGE, "detected.mp4"), f"footage/{kind}.mp4")
            seen = watch(recipe.run(self.folder), 320, 180)
            with self.subTest(kind):
                self.assertAlmostEqual(seen.aspect, 16 / 9)
                self.assertEqual((len(seen.frames), seen.transfer), (8, "bt709"))
                for n, frame in enumerate(seen.frames):
                    self.assertLess(frame[:, 128 + 16 * n : 144 + 16 * n].mean(), CODEC_ERROR)
                    self.assertGreater(frame[100:120, 50:70, 2].mean(), 120)

    def test_the_brightness_is_the_same_however_the_scene_is_stored(self) -> None:
        def brightness(kind: str) -> float:
            recipe = with_clip(find_recipe(PAGE, "brightness.csv"), f"footage/{kind}.mp4")
            with recipe.run(self.folder).open(newline="") as file:
                return float(next(csv.DictReader(file))["geometric-mean"])

        for kind in ("turned", "anamorphic", "interlaced", "422"):
            self.assertAlmostEqual(brightness(kind), brightness("plain"), delta=0.003, msg=kind)
        self.assertAlmostEqual(brightness("turned-hdr"), brightness("mapped"), delta=0.003)

    def test_no_frame_leaves_when_the_mask_branch_is_forgotten(self) -> None:
        branch = "filesrc location=privacy.png ! pngdec ! hide.mask"
        with self.assertRaisesRegex(AssertionError, "require-source"):
            find_recipe(PAGE, "privacy.mp4").changed({branch: ""}).run(self.folder)
        self.assertLess((self.folder / "privacy.mp4").stat().st_size, 100)

    def test_watermark_recipe(self) -> None:
        with Image.open(self.folder / "logo.png") as image:
            logo = np.asarray(image)
        alpha = 0.8 * logo[..., 3:] / 255
        marked = self.scene[-1].astype(float)
        corner = marked[24:, 496:][: logo.shape[0], : logo.shape[1]]
        corner += alpha * (logo[..., :3] - corner)
        self.check("watermark.mp4", self.scene[-1], marked)

        sound = "filesrc location={} ! qtdemux ! audio/mpeg ! fdsink sync=false"
        original = launch(sound.format("input.mp4"), cwd=self.folder)
        self.assertGreater(len(original), 1000)
        self.assertEqual(launch(sound.format("watermark.mp4"), cwd=self.folder), original)

    def test_the_watermark_goes_on_a_file_with_no_sound_too(self) -> None:
        command = read_recipes()[0].command.replace("input.mp4", "speaker.mp4")
        Recipe(command.replace("watermark.mp4", "silent.mp4")).run(self.folder)
        self.assertEqual(len(self.frames("silent.mp4")), len(self.scene))

    def test_privacy_recipe(self) -> None:
        self.cook("privacy.mp4")
        hidden = self.picture("privacy.png") == 1
        for frame in self.frames("privacy.mp4"):
            self.assertLess(frame[hidden].mean(), CODEC_ERROR)
            self.assertGreater(frame[~hidden].mean(), 80)

    def test_detected_recipe(self) -> None:
        recipe = find_recipe(PAGE, "detected.mp4")
        stalling = recipe.changed({"! alpha": "! identity sleep-time=400000 ! alpha"})
        for command, is_slow in ((recipe, False), (stalling, True)):
            command.run(self.folder)
            frames = self.frames("detected.mp4").astype(np.int16)
            self.assertEqual(len(frames), 90)
            green = frames[..., 1] - np.maximum(frames[..., 0], frames[..., 2]) > 100
            self.assertEqual(green.sum(), 0)
            black = (frames.mean(axis=(1, 2, 3)) < CODEC_ERROR).sum()
            self.assertEqual(black > 45, is_slow)

    def test_vignette_recipe(self) -> None:
        self.check("vignette.mp4", self.scene[-1], self.scene[-1] * self.picture("vignette.png"))

    def test_flat_recipe(self) -> None:
        self.check("flat.mp4", self.frames("uneven.mp4")[-1], self.scene[-1])

    def test_inset_recipe(self) -> None:
        speaker = Image.fromarray(self.frames("speaker.mp4")[-1])
        both = self.scene[-1].copy()
        both[24:132, 24:216] = speaker.resize((192, 108), Image.Resampling.BILINEAR)
        self.check("inset.mp4", self.scene[-1], both)

    def test_keyed_recipe(self) -> None:
        key = self.frames("key.mp4")[-1] / 255
        keyed = self.frames("fill.mp4")[-1] * key + self.scene[-1] * (1 - key)
        self.check("keyed.mp4", self.scene[-1], keyed)

    def test_page_recipe(self) -> None:
        page = np.fromfile(self.folder / "page.bgra", np.uint8).reshape(HEIGHT, WIDTH, 4)
        over = page[..., 2::-1] + self.scene[-1] * (1 - page[..., 3:] / 255)
        self.check("page.mp4", self.scene[-1], over)

    def test_brightness_recipe(self) -> None:
        self.cook("brightness.csv")
        with (self.folder / "brightness.csv").open(newline="") as file:
            rows = list(csv.DictReader(file))
        self.assertEqual([int(row["count"]) for row in rows], [5 * WIDTH * HEIGHT] * 5)
        codes = decode(self.folder / "input.mp4", WIDTH, HEIGHT, "AYUV")[:5, ..., 1]
        luma = (codes - 16.0) / 219
        light = ((luma + 0.099) / 1.099) ** (1 / 0.45)
        mean = np.exp(np.log(light).mean())
        self.assertAlmostEqual(float(rows[0]["geometric-mean"]), mean, delta=1e-4)

    def test_the_commands_of_other_pages_run(self) -> None:
        for page in ("cudaalphacomp", "cudamulscale", "embedding", "measurements"):
            [command] = code_blocks(PAGE.with_stem(page), "sh")
            with self.subTest(page):
                self.assertIn(b"Got EOS", run("sh", "-ec", command, cwd=self.folder, env=ENGLISH))
