"""Each example, run as its user runs it."""

import itertools
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import Image

from footage import Seen, WithFootage, watch
from plot_measurements import draw, measure
from support import ROOT, TIMEOUT, InFolder, launch, run

SOURCES = ROOT / "examples"
PROGRAMS = Path(os.environ["CUDAOPS_EXAMPLES"])


class Example(InFolder):
    def grey_clip(self, code: int, frames: int) -> Path:
        launch(
            f"videotestsrc num-buffers={frames} pattern=solid-color "
            f"foreground-color={0xFF000000 + 0x010101 * code} "
            "! video/x-raw,format=I420,width=64,height=64,framerate=25/1 "
            "! matroskamux ! filesink location=grey.mkv",
            cwd=self.folder,
        )
        return self.folder / "grey.mkv"

    def check_refusal(self, *command: str | Path, naming: str) -> None:
        result = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)
        self.assertEqual(result.returncode, 1)
        self.assertIn(naming, result.stderr)
        self.assertNotIn("Traceback", result.stderr)


class AutoExposure(Example):
    def gains_and_keys(self, *video: Path) -> Any:
        lines = run(PROGRAMS / "auto_exposure", *video).decode().splitlines()
        return np.array([line.split()[3::2] for line in lines], float).T

    def test_it_returns_smoothly_to_mid_grey_after_the_lamp(self) -> None:
        gains, keys = self.gains_and_keys()
        self.assertEqual(len(keys), 150)
        self.assertLess(keys[0], 0.06)
        self.assertGreater(keys[75], 0.5)
        np.testing.assert_allclose(keys[[74, 149]], 0.18, rtol=0.02)
        self.assertLess(np.abs(np.diff(np.log(gains))).max(), 0.07)
        self.assertGreater(keys[75:].min(), 0.17)

    def test_it_exposes_a_file(self) -> None:
        _, keys = self.gains_and_keys(self.grey_clip(200, 75))
        self.assertGreater(keys[0], 0.5)
        self.assertAlmostEqual(keys[-1], 0.18, delta=0.004)

    def test_black_does_not_wind_the_gain_up(self) -> None:
        gains, _ = self.gains_and_keys(self.grey_clip(0, 75))
        self.assertEqual(gains.max(), 8)

    def test_a_missing_file_is_named(self) -> None:
        self.check_refusal(PROGRAMS / "auto_exposure", self.folder / "no.mkv", naming="no.mkv")


class Plot(Example):
    script = (sys.executable, SOURCES / "plot_measurements.py")

    def test_the_curves_follow_the_clips_three_scenes(self) -> None:
        run(SOURCES / "make-clip", self.folder / "clip.mkv")
        found = measure(self.folder / "clip.mkv")
        np.testing.assert_allclose(found.luminance.seconds, np.arange(150) / 25)
        bars, ball, rings = np.reshape(found.luminance.values, (3, 50)).mean(axis=1)
        self.assertLess(2 * ball, min(bars, rings))
        bars, ball, rings = np.reshape(found.video_rate.values, (3, 50)).mean(axis=1)
        self.assertGreater(rings, 5 * max(bars, ball))
        low, _, high = np.reshape(found.audio_rate.values, (3, 40)).mean(axis=1) * 24000
        np.testing.assert_allclose([low, high], [440, 2400], rtol=0.01)
        self.assertAlmostEqual(np.log(found.zones()).mean(), np.log(found.luminance.values).mean())

    def test_it_marks_cuts_and_states(self) -> None:
        found = measure(self.grey_clip(0, 60))
        ends = [event for event in found.events if event[0].endswith("-end")]
        self.assertEqual(ends, [("black-end", 2.4, 2.4), ("freeze-end", 2.4, 2.4)])
        found.events.append(("scene-change", 1, 0))
        [legend] = draw(found, "").legends
        self.assertEqual([one.get_text() for one in legend.texts], ["black", "frozen", "cut"])

    def test_it_draws_a_file_of_any_name_with_a_progress_bar(self) -> None:
        video = self.grey_clip(128, 3).rename(self.folder / 'a $\\b$ "c" ! %s é.mkv')
        result = subprocess.run(
            [*self.script, video], cwd=self.folder, capture_output=True, timeout=TIMEOUT
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn(b"Measuring", result.stderr)
        with Image.open(self.folder / "measurements.png") as picture:
            pixels = np.asarray(picture.convert("RGB"))
        for curve in ((31, 119, 180), (255, 127, 14)):
            self.assertGreater((pixels == curve).all(axis=2).sum(), 200)

    def test_a_file_that_is_not_media_is_named(self) -> None:
        (self.folder / "notes.txt").write_text("These are not pictures.\n" * 20)
        self.check_refusal(*self.script, self.folder / "notes.txt", naming="notes.txt")


class NppPort(Example):
    EXPECTED = (
        b"masked: 44 72 15 255\n"
        b"composited: 97 118 75 255\n"
        b"geometric mean: 4.0000\n"
        b"crossings: 1999\n"
    )

    def test_its_results(self) -> None:
        self.assertEqual(run(PROGRAMS / "npp_port"), self.EXPECTED)


class Player(Example):
    script = (sys.executable, SOURCES / "player.py")

    def test_every_frame_is_dimmed_and_has_the_logo(self) -> None:
        Image.new("RGBA", (16, 16), "white").save(self.folder / "logo.png")
        printed = run(
            *self.script,
            self.grey_clip(100, 50),
            "logo.png",
            "--video-sink=videoconvert ! video/x-raw,format=RGB ! filesink location=frames",
            "--audio-sink=fakesink",
            cwd=self.folder,
        )
        frames = np.fromfile(self.folder / "frames", np.uint8).reshape(50, 64, 64, 3)
        expected = np.full_like(frames, 80)
        expected[:, 16:32, 16:32] = 255
        # videoconvert is up to 3 codes low.
        np.testing.assert_allclose(frames.astype(int), expected, atol=3)
        seconds = [line.split()[0] for line in printed.decode().splitlines()]
        self.assertEqual(seconds, ["0.00", "1.00"])

    def test_a_logo_that_is_no_png_is_an_error(self) -> None:
        clip = self.grey_clip(100, 5)
        self.check_refusal(*self.script, clip, clip, "--video-sink=fakesink", naming="layer_0")


class Scoreboard(Example):
    script = (sys.executable, SOURCES / "scoreboard.py")

    @staticmethod
    def frames_from(output: IO[bytes]) -> Iterator[Any]:
        while data := output.read(360 * 640 * 3):
            yield np.frombuffer(data, np.uint8).reshape(360, 640, 3)

    def test_the_logo_fades_in_and_the_board_follows_the_typing(self) -> None:
        # Not live, so that the reader sets the pace and no clock takes part.
        source = (
            "videotestsrc pattern=black num-buffers=20000 "
            "! video/x-raw,format=RGB,width=640,height=360,framerate=5/1"
        )
        with subprocess.Popen(
            [*self.script, "--source", source, "--sink", "fdsink sync=false"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as process:
            assert process.stdin is not None and process.stdout is not None
            frames = self.frames_from(process.stdout)
            opening = np.array(list(itertools.islice(frames, 7)))
            widths = [0]
            for line in (b"0 : 0\n", b"Home 1 : 0 Away\n"):
                os.write(process.stdin.fileno(), line)
                shown = (int(np.count_nonzero(frame[21, :500, 2])) for frame in frames)
                widths.append(next(width for width in shown if width != widths[-1]))
            held = next(frames)
            process.stdin.close()
            self.assertLess(sum(1 for _ in frames), 10000)
        self.assertEqual(process.returncode, 0)

        self.assertEqual(opening[:, 52, 588, 0].tolist(), [0, 51, 102, 153, 204, 255, 255])
        self.assertFalse(opening[:, :, :500].any())
        self.assertGreater(widths[2], 2 * widths[1])
        self.assertEqual(held[21, 21].tolist(), [9, 17, 52])
        self.assertEqual(held[20:60, :500].max(), 255)

    def test_the_end_of_the_typing_ends_the_live_video(self) -> None:
        self.assertEqual(run(*self.script, "--sink=fakesink", input=b'"1" ! 0 \xff\n'), b"")


class AnyFootage(WithFootage):
    needs_samples = False
    RECORD = (
        "videoconvert ! openh264enc bitrate=4000000 ! h264parse ! mp4mux "
        "! filesink location=out.mp4"
    )

    def test_the_player(self) -> None:
        Image.new("RGBA", (48, 48), "white").save(self.folder / "logo.png")

        def result_of(clip: str) -> Seen:
            sinks = (f"--video-sink={self.RECORD}", "--audio-sink=fakesink")
            run(*Player.script, clip, "logo.png", *sinks, cwd=self.folder)
            return watch(self.folder / "out.mp4")

        self.check_kinds(result_of)

    def test_the_scoreboard(self) -> None:
        def result_of(clip: str) -> Seen:
            # The typing never ends, so the clip plays to its own end.
            source = f"--source=filesrc location={clip} ! decodebin"
            typing, keyboard = os.pipe()
            with open(typing) as lines, open(keyboard, "w"):
                run(
                    *Scoreboard.script,
                    source,
                    f"--sink={self.RECORD}",
                    stdin=lines,
                    cwd=self.folder,
                )
            return watch(self.folder / "out.mp4")

        self.check_kinds(result_of)

    def test_auto_exposure_starts_from_the_same_key(self) -> None:
        def key(kind: str) -> float:
            return float(
                run(PROGRAMS / "auto_exposure", self.folder / f"footage/{kind}.mp4").split()[5]
            )

        for kind in ("turned", "anamorphic", "interlaced", "422"):
            self.assertAlmostEqual(key(kind), key("plain"), delta=0.003, msg=kind)
        self.assertAlmostEqual(key("turned-hdr"), key("mapped"), delta=0.003)

    def test_the_demo(self) -> None:
        def result_of(clip: str) -> Seen:
            run(ROOT / "scripts/demo-pipeline", "demo", clip, cwd=self.folder)
            with Image.open(self.folder / "demo/frame.png") as still:
                self.assertAlmostEqual(still.width / still.height, 16 / 9, delta=0.01)
            return watch(self.folder / "demo/video.webm")

        self.check_kinds(result_of)
