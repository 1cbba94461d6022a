"""cudaannotate's labels, and the examples that use it. Any font will do."""

import json
import subprocess

import numpy as np
from PIL import Image

import cudaops
from cudaops import Box
from footage import watch
from recipes import make_samples, read_recipes
from support import ROOT, TIMEOUT, InFolder, run
from test_package import pixels_of


def annotated(
    boxes_of, properties="color=0xFF0000", size=(320, 180), frames=1, before="identity", caps=""
):
    """On grey, in RGB."""
    return pixels_of(
        f"""videotestsrc num-buffers={frames} pattern=solid-color foreground-color=0xff808080
        ! video/x-raw,format=RGB,width={size[0]},height={size[1]}{caps} ! {before}
        ! identity name=model ! cudaannotate {properties}""",
        lambda pipeline: cudaops.attach(pipeline.get_by_name("model"), boxes_of),
    )


def drawn(*boxes, **options):
    return annotated(lambda _: boxes, **options)[0]


def extent(pixels):
    """Left, top, right and bottom of all that is not grey."""
    return Image.fromarray((pixels != 128).any(axis=2)).getbbox()


def ink(pixels):
    """White on red."""
    return (pixels[..., 0] == 255) & (pixels[..., 1] > 0)


def caption_width(label, score=None, **options):
    left, _, right, _ = extent(drawn(Box(0, 100, 4, 150, label, score), **options))
    return right - left


class Labels(InFolder):
    def test_a_caption_stands_on_its_box(self):
        pixels = drawn(Box(40, 60, 200, 150, "cat", 0.87))
        left, top, right, bottom = extent(pixels)
        self.assertEqual((left, right, bottom), (40, 200, 150))
        self.assertIn(top, range(42, 50))
        self.assertGreater(ink(pixels[:60]).sum(), 60)
        self.assertFalse(ink(pixels[60:]).any())
        bare = drawn(
            Box(40, 60, 200, 150, "cat", 0.87), properties="color=0xFF0000 draw-labels=false"
        )
        self.assertEqual(extent(bare), (40, 60, 200, 150))
        np.testing.assert_array_equal(bare[60:], pixels[60:])
        np.testing.assert_array_equal(drawn(Box(40, 60, 200, 150)), bare)

    def test_it_is_whole_in_each_corner(self):
        wanted = ink(drawn(Box(100, 100, 110, 110, "a long name", 0.5))).sum()
        for x, y in ((0, 0), (310, 0), (0, 170), (310, 170)):
            self.assertEqual(
                ink(drawn(Box(x, y, x + 10, y + 10, "a long name", 0.5))).sum(), wanted
            )

    def test_too_long_a_label_leaves_room_for_its_score(self):
        first, second = (
            drawn(Box(300, 50, 310, 60, "word " * 9999, score)) for score in (0.1, 0.9)
        )
        self.assertGreater(np.nonzero((first != second).any(axis=(0, 2)))[0].min(), 270)

    def test_a_label_is_one_line_of_text_in_any_script(self):
        self.assertGreater(caption_width("<b>i</b>"), 3 * caption_width("i"))
        self.assertGreater(caption_width("&amp;"), 2 * caption_width("&"))
        for label in ("кошка", "חתול", "قطة", "猫", "one\ntwo"):
            with self.subTest(label):
                pixels = drawn(Box(0, 100, 4, 150, label))
                self.assertGreater(ink(pixels).sum(), 20)
                self.assertGreater(extent(pixels)[1], 100 - 23)

    def test_it_is_upright_on_turned_video_and_keeps_its_shape_on_wide_pixels(self):
        upright = drawn(Box(40, 60, 200, 150, "cat", 0.87))
        turn = "taginject tags=image-orientation=rotate-90"
        stored = drawn(Box(60, 120, 150, 280, "cat", 0.87), size=(180, 320), before=turn)
        np.testing.assert_array_equal(np.rot90(stored, -1), upright)
        narrow = caption_width("a long name", caps=",pixel-aspect-ratio=2/1")
        self.assertAlmostEqual(narrow, caption_width("a long name") / 2, delta=2)

    def test_each_label_has_a_steady_colour_of_its_own(self):
        def boxes_of(frame):
            places = range(17)[:: 1 if frame.index == 0 else -1]
            return [Box(18 * i, 100, 18 * i + 16, 150, f"kind {7**i}") for i in places]

        first, second = (
            one[149, 8:306:18].astype(int) for one in annotated(boxes_of, "", frames=2)
        )
        np.testing.assert_array_equal(first, second)
        distances = np.abs(first[:, None] - first).max(axis=2)
        self.assertGreater(distances[~np.eye(17, dtype=bool)].min(), 48)

    def test_a_frame_does_not_depend_on_what_was_drawn_before_it(self):
        def boxes_of(frame):
            count = 0 if frame.index % 4 == 0 else 3000
            others = (Box(0, 0, 9, 9, f"{frame.index} {n}", n / 3000) for n in range(count))
            return [Box(40, 60, 200, 150, "cat", 0.87), *others]

        frames = annotated(boxes_of, frames=5)
        np.testing.assert_array_equal(frames[4], frames[0])


class Examples(InFolder):
    def setUp(self):
        super().setUp()
        scene = "color=gray:160x96:10,drawbox=96:32:32:32:white:fill"
        run(*f"ffmpeg -nostdin -f lavfi -i {scene} -frames:v 6 in.mp4".split(), cwd=self.folder)

    def example(self, name, *arguments):
        return subprocess.run(
            [ROOT / "examples" / name, *arguments],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )

    def from_file(self, text, *options):
        (self.folder / "boxes").write_bytes(text if isinstance(text, bytes) else text.encode())
        (self.folder / "out.mp4").unlink(missing_ok=True)
        return self.example("boxes_from_file.py", "in.mp4", "boxes", "out.mp4", *options)

    def test_the_manuals_recipe_draws_round_the_face(self):
        samples = make_samples(self.folder)
        [recipe] = read_recipes(ROOT / "docs/cudaannotate.md")
        before, after = (
            watch(clip, 160, 90).frames for clip in (samples / "face.mp4", recipe.run(samples))
        )
        changed = (np.abs(after - before).max(axis=3) > 40).mean(axis=(1, 2))
        self.assertTrue(((changed > 0.003) & (changed < 0.1)).all(), changed)

    def test_one_detector_serves_a_recording_and_a_screen(self):
        screen = "video/x-raw,format=RGB ! filesink location=screen.rgb"
        result = self.example("redact_and_annotate.py", "in.mp4", "out.mkv", "--screen", screen)
        self.assertEqual(result.returncode, 0, result.stderr)
        recorded = watch(self.folder / "out.mkv", 160, 96).frames
        self.assertEqual(len(recorded), 6)
        self.assertLess(recorded[:, 32:64, 96:128].max(), 30)
        shown = np.fromfile(self.folder / "screen.rgb", np.uint8).reshape(6, 96, 160, 3)
        self.assertGreater(shown[:, 40:56, 104:120].min(), 240)
        self.assertGreater(np.ptp(shown[:, 62, 112], axis=1).min(), 60)

    def test_boxes_come_from_files_as_tools_save_them(self):
        row = {"frame": 2, "x0": 16, "y0": 32, "x1": 48.5, "y1": 64, "label": "é, b", "score": 0.5}
        results = set()
        for text in (
            'frame,x0,y0,x1,y1,label,score\n2,16,32,48.5,64,"é, b",0.5\n',
            "\ufeffBoxes;;\r\n\r\nTime; X;Y;Width;Height;Class;Confidence\r\n"
            "0,2;16;32;32,5;32;é, b;0,5\r\n;;\r\n",
            json.dumps([row], indent=2),
            json.dumps(row) + "\n\n",
        ):
            result = self.from_file(text)
            self.assertEqual(result.returncode, 0, result.stderr)
            frames = watch(self.folder / "out.mp4", 160, 96).frames
            self.assertEqual(
                [np.ptp(frame[63, 32]) > 40 for frame in frames], [n == 2 for n in range(6)]
            )
            results.add(frames.tobytes())
        self.assertEqual(len(results), 1)
        self.from_file(text, "--hide")
        self.assertLess(watch(self.folder / "out.mp4", 160, 96).frames[2, 32:64, 16:48].max(), 30)

    def test_a_faulty_file_is_named_and_nothing_is_written(self):
        header = "frame;x0;y0;x1;y1\n"
        for text, cause in (
            ("", "no line names the columns"),
            (header.encode("utf-16"), "UTF-8"),
            (header + "0;9;0;5;5", "line 2.*backward"),
            (header + "0;0;0;nan;5", "line 2: x1"),
            (header + "0;0;0;1,234;5", "two things"),
            (header + "0;0.1;0.1;0.5;0.5", "fractions"),
            (header + "0;500;0;600;5", "off the 160x96"),
            (header + "6;0;0;5;5", "past the end"),
            ('[{"frame": 0, "x": 1}]', "object 1: it has no y"),
        ):
            with self.subTest(cause):
                result = self.from_file(text, "--hide")
                self.assertRegex(result.stderr, cause)
                self.assertNotIn("Traceback", result.stderr)
                self.assertEqual(result.returncode, 1)
                self.assertFalse((self.folder / "out.mp4").exists())
