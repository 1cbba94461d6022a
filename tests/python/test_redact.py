"""The commands of docs/cudaredact.md, run as printed, and the example that hides faces."""

import subprocess
from pathlib import Path

import numpy as np

from footage import KINDS, WithFootage, watch, with_clip, write_footage
from recipes import HEIGHT, REDACT_PAGE, WIDTH, find_recipe, read_recipes
from support import ROOT, TIMEOUT, decode, run
from test_hide_faces import FRAMES, SIZE, eye, face


class Redact(WithFootage):
    def frames(self, name):
        return decode(self.folder / name, WIDTH, HEIGHT).mean(axis=3)

    def cook(self, name):
        [recipe] = [one for one in read_recipes(REDACT_PAGE) if one.output == f"{name}.mp4"]
        recipe.run(self.folder)
        return self.frames(recipe.inputs[0]), self.frames(recipe.output)

    def check_faces(self, before, after, typical=np.mean):
        self.assertEqual(len(after), len(before))
        for n in range(len(before)):
            eye = np.s_[n, 146:160, 4 * n + 132 : 4 * n + 148]
            self.assertGreater(after[eye].mean(), before[eye].mean() + 30, n)
        self.assertLess(typical(np.abs(after - before)[:, :, 520:].mean(axis=(1, 2))), 2)

    def test_every_command_on_the_page_has_a_test(self):
        outputs = [f"test_{Path(one.output).stem}_recipe" for one in read_recipes(REDACT_PAGE)]
        self.assertCountEqual(outputs, [name for name in dir(self) if name.endswith("_recipe")])

    def test_zones_recipe(self):
        before, after = self.cook("zones")
        for hidden in (np.s_[:, 208:248, 448:552], np.s_[:, 300:350, 20:100]):
            self.assertLess(after[hidden].max(), 24)
        self.assertLess(np.abs(after - before)[:, :160].mean(), 2)

    def test_faces_recipe(self):
        self.check_faces(*self.cook("faces"))

    def test_background_recipe(self):
        before, after = self.cook("background")
        house = np.s_[:, 195:275, 470:560]
        self.assertLess(after[house].std(), before[house].std() / 2)
        self.assertLess(np.abs(after - before)[:, 110:200, 290:360].mean(), 2)

    def test_zones_and_masks_take_any_footage(self):
        for output in ("zones.mp4", "background.mp4"):
            with self.subTest(output):
                self.check_any_footage(find_recipe(REDACT_PAGE, output))

    def test_a_face_is_hidden_in_any_footage(self):
        write_footage(self.folder / "faces", map(face, range(FRAMES)))
        plain = watch(self.folder / "faces/plain.mp4", *SIZE).frames
        for kind in KINDS:
            recipe = with_clip(find_recipe(REDACT_PAGE, "faces.mp4"), f"faces/{kind}.mp4")
            seen = watch(recipe.run(self.folder), *SIZE)
            with self.subTest(kind):
                self.assertAlmostEqual(seen.aspect, SIZE[0] / SIZE[1], delta=0.01)
                self.assertEqual((len(seen.frames), seen.transfer), (FRAMES, "bt709"))
                for n in range(FRAMES):
                    self.assertGreater(eye(seen.frames, n), eye(plain, n) + 30)

    def test_the_example_takes_files_of_any_name(self):
        source, result = self.folder / 'a "b" ! c=d.mp4', self.folder / "-e f!.mp4"
        source.write_bytes((self.folder / "face.mp4").read_bytes())
        run(ROOT / "examples/hide-faces", source, result, "block-size=64")
        result.rename(self.folder / "hidden.mp4")
        # Its keener detector once takes the sun for a face, and all that it could reach is hidden.
        self.check_faces(self.frames("face.mp4"), self.frames("hidden.mp4"), np.median)

    def test_the_example_writes_nothing_that_it_could_not_check(self):
        (self.folder / "torn.xml").write_text("<?xml version='1.0'?><opencv_storage><cascade>")
        for source, target, environment in (
            ("logo.png", "face.mp4", []),
            ("logo.png", "refused.mp4", []),
            (ROOT / "docs/images/faces.jpg", "refused.mp4", []),
            ("subtitles.srt", "refused.mp4", []),
            ("face.mp4", "refused.mp4", ["CASCADE=torn.xml"]),
        ):
            command = ["env", *environment, ROOT / "examples/hide-faces", source, target]
            result = subprocess.run(command, cwd=self.folder, capture_output=True, timeout=TIMEOUT)
            self.assertEqual(result.returncode, 1)
            self.assertFalse((self.folder / "refused.mp4").exists())
        self.assertEqual(len(self.frames("face.mp4")), 25)
