"""The files that `location` writes, read by Python's own csv and json."""

import math
import os
import resource
import signal
import subprocess
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from logs import AUDIO, AWKWARD, NOISE, SUFFIXES, Row, logging_to, read_log
from support import TIMEOUT, Gst, InFolder, PipelineError, fields, launch, play, run


class ReadingBack(InFolder):
    def logged(self, description: str, name: str = "log", **inputs: list[bytes]) -> list[Row]:
        """Checks that both formats hold just what the bus gave, in its order, and returns that."""
        for suffix in SUFFIXES:
            path = self.folder / (name + suffix)
            posted = [fields(message) for message in play(logging_to(path, description), **inputs)]
            rows = read_log(path)
            np.testing.assert_equal(rows, posted)
            self.assertEqual([list(row) for row in rows], [list(row) for row in posted])
        return posted

    def test_video_rows_equal_the_messages(self) -> None:
        for meter in ("cudasumln domain=linear", "cudazerocrossing mode=zcc"):
            rows = self.logged(f"{NOISE.format(20)} ! {meter} zone-columns=3 zone-rows=2")
            self.assertEqual([len(row["zones"]) for row in rows], [6] * 20)

    def test_audio_rows_equal_the_messages_at_any_magnitude(self) -> None:
        random = np.random.default_rng(1)
        buffers = [random.normal(0, 10.0**power, 64).tobytes() for power in range(-300, 301, 50)]
        for meter in ("cudasumln floor=0", "cudazerocrossing"):
            self.assertEqual(len(self.logged(f"{AUDIO} ! {meter}", src=buffers)), len(buffers))

    def test_infinities_nan_and_unknown_times_survive(self) -> None:
        buffers = [np.array([x, 1.0]).tobytes() for x in (0, math.inf, -1)]
        rows = self.logged(f"{AUDIO} ! cudasumln floor=0 absolute=false", src=buffers)
        np.testing.assert_equal([row["sum-ln"] for row in rows], [-math.inf, math.inf, math.nan])
        np.testing.assert_equal([row["channels"][0] for row in rows], [0, math.inf, math.nan])
        self.assertEqual(rows[-1]["stream-time"], 18446744073709551615)

    def test_a_file_name_is_taken_as_it_is(self) -> None:
        self.assertEqual(len(self.logged(f"{NOISE.format(2)} ! cudasumln", AWKWARD)), 2)
        self.assertCountEqual(os.listdir(self.folder), [AWKWARD + suffix for suffix in SUFFIXES])

    def test_a_second_run_replaces_the_file(self) -> None:
        for frames in (9, 2):
            self.assertEqual(len(self.logged(f"{NOISE.format(frames)} ! cudasumln")), frames)

    def test_a_locale_with_a_decimal_comma_changes_nothing(self) -> None:
        run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "de_DE")
        german = {**os.environ, "LOCPATH": str(self.folder), "LC_ALL": "de_DE"}
        self.assertEqual(run("locale", "decimal_point", env=german), b",\n")
        description = f"{NOISE.format(3)} ! cudasumln zone-rows=2"
        expected = self.logged(description)
        for suffix in SUFFIXES:
            launch(f"{description} location=de{suffix} ! fakesink", cwd=self.folder, env=german)
            self.assertEqual(read_log(self.folder / f"de{suffix}"), expected)

    def test_a_field_that_comes_late_is_left_out_of_csv_with_one_warning(self) -> None:
        def add_zones(pad: Gst.Pad, _info: Gst.PadProbeInfo) -> Any:
            pad.get_parent().props.zone_columns = 2
            return Gst.PadProbeReturn.REMOVE

        for suffix, warnings, with_zones in ((".csv", 1, 0), (".jsonl", 0, 3)):
            path = self.folder / f"log{suffix}"
            pipeline = logging_to(path, f"{NOISE.format(4)} ! cudasumln post-messages=false")
            output = pipeline.get_by_name("meter").get_static_pad("src")
            output.add_probe(Gst.PadProbeType.BUFFER, add_zones)
            said = [message.parse_warning()[0].message for message in play(pipeline)]
            self.assertEqual(['"zones"' in text for text in said], [True] * warnings)
            rows = read_log(path)
            self.assertEqual((len(rows), sum("zones" in row for row in rows)), (4, with_zones))

    def test_a_stamp_names_the_element_and_the_time_last(self) -> None:
        before = datetime.now(UTC)
        for row in self.logged(f"{NOISE.format(2)} ! cudasumln stamp=true zone-rows=2"):
            self.assertEqual(list(row)[-3:], ["zones", "element", "utc"])
            self.assertEqual(row["element"], "meter")
            self.assertTrue(before <= datetime.fromisoformat(row["utc"]) <= datetime.now(UTC))

    def test_an_elements_name_stays_text(self) -> None:
        plain = (AWKWARD, "3rd-floor", "a\\b\x01")
        live = ("=1+1", "+1", "-x", "@SUM(A1)", " =1", "\t1", "'", "007", "1e5", "1/2", "TRUE")
        for name in (*plain, *live):
            for suffix in SUFFIXES:
                path = self.folder / f"log{suffix}"
                pipeline = logging_to(path, f"{NOISE.format(1)} ! cudasumln stamp=true")
                meter = pipeline.get_by_name("meter")
                source, sink = (
                    pad.get_peer().get_parent() for pad in (*meter.sinkpads, *meter.srcpads)
                )
                pipeline.remove(meter)
                meter.set_name(name)
                pipeline.add(meter)
                self.assertTrue(source.link(meter) and meter.link(sink))
                play(pipeline)
                marked = suffix == ".csv" and name in live
                self.assertEqual(read_log(path)[0]["element"], "'" * marked + name)


class Failures(InFolder):
    def test_a_killed_run_keeps_every_row(self) -> None:
        for suffix in SUFFIXES:
            path = self.folder / f"log{suffix}"
            path.touch()
            description = (
                "fdsrc ! rawvideoparse format=gray8 width=4 height=4 "
                f"! cudasumln location={path.name} ! fakesink"
            )
            with subprocess.Popen(
                ["gst-launch-1.0", "-q", *description.split()],
                stdin=subprocess.PIPE,
                cwd=self.folder,
            ) as process:
                assert process.stdin is not None
                os.write(process.stdin.fileno(), bytes(16 * 3))
                lines = 4 if suffix == ".csv" else 3
                deadline = time.monotonic() + TIMEOUT
                while path.read_text().count("\n") < lines and time.monotonic() < deadline:
                    time.sleep(0.01)
                process.kill()
            self.assertEqual(process.returncode, -signal.SIGKILL)
            self.assertEqual([row["floored"] for row in read_log(path)], [16] * 3)

    def test_a_path_that_cannot_be_written_is_named(self) -> None:
        for path in (self.folder / "absent" / AWKWARD, self.folder, Path("/dev/full")):
            with self.subTest(path), self.assertRaises(PipelineError) as raised:
                play(logging_to(path, f"{NOISE.format(2)} ! cudasumln"))
            self.assertIn(f'"{path}"', str(raised.exception))

    def test_a_file_that_fills_up_ends_in_a_whole_row(self) -> None:
        def limit_file_size() -> None:
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        for suffix in SUFFIXES:
            path = self.folder / f"log{suffix}"
            with self.assertRaisesRegex(AssertionError, f'Could not write to "{path.name}"'):
                launch(
                    f"{NOISE.format(50)} ! cudasumln backend=cpu location={path.name} ! fakesink",
                    cwd=self.folder,
                    preexec_fn=limit_file_size,
                )
            self.assertTrue(path.read_text().endswith("\n"))
            self.assertGreater(len(read_log(path)), 2)
