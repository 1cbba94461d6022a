"""A log loses no row to a restart, a rotation, a second writer or a full disk."""

import os
import resource
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from logs import NOISE, SUFFIXES, logging_to, read_log
from support import TIMEOUT, Gst, InFolder, PipelineError, launch, play

RELEASED = Path(__file__).with_name("released")
METER = f"{NOISE.format(4)} ! cudasumln zone-columns=2"
APPENDING = METER + " append=true"


def after_frame(pipeline: Gst.Pipeline, actions: dict[int, Callable[[], object]]) -> Gst.Pipeline:
    """Runs each action once the meter has logged that frame, counted from 0."""

    def act(_pad: Gst.Pad, info: Gst.PadProbeInfo) -> Any:
        actions.get(info.get_buffer().offset, lambda: None)()
        return Gst.PadProbeReturn.OK

    pipeline.get_by_name("meter").get_static_pad("src").add_probe(Gst.PadProbeType.BUFFER, act)
    return pipeline


def frames_in(path: Path) -> list[int]:
    return [round(row["timestamp"] * 30 / Gst.SECOND) for row in read_log(path)]


def warnings(messages: list[Gst.Message]) -> list[str]:
    return [one.parse_warning()[0].message for one in messages if one.type == one.type.WARNING]


class Appending(InFolder):
    def released(self, suffix: str) -> Path:
        return Path(shutil.copy(RELEASED / f"log-v1{suffix}", self.folder))

    def test_a_log_of_format_1_is_kept_and_added_to(self) -> None:
        for suffix in SUFFIXES:
            path = self.released(suffix)
            before = path.read_bytes()
            play(logging_to(path, APPENDING))
            self.assertTrue(path.read_bytes().startswith(before))
            self.assertEqual(frames_in(path), [0, 1, 0, 1, 2, 3])

    def test_the_format_is_still_format_1(self) -> None:
        source = "videotestsrc num-buffers=2 ! video/x-raw,format=I420,width=64,height=48"
        digits = str.maketrans("", "", "0123456789")
        for suffix in SUFFIXES:
            path = self.folder / f"new{suffix}"
            play(logging_to(path, f"{source} ! cudasumln zone-columns=2 append=true"))
            old = self.released(suffix)
            self.assertEqual(path.read_text().translate(digits), old.read_text().translate(digits))

    def test_a_csv_that_a_spreadsheet_has_saved_is_added_to_in_its_own_style(self) -> None:
        path = self.released(".csv")
        header, rest = path.read_text().split("\n", 1)
        quoted = '"' + header.replace(",", '","') + '"'
        saved = f"\ufeff{quoted}\n{rest}".replace("\n", "\r\n").encode()
        path.write_bytes(saved)
        play(logging_to(path, APPENDING))
        added = path.read_bytes().removeprefix(saved)
        self.assertEqual((added.count(b"\r\n"), added.count(b"\n")), (4, 4))

    def test_a_torn_last_row_is_ended_first(self) -> None:
        for cut in (10, 60):
            for suffix in SUFFIXES:
                path = self.released(suffix)
                torn = path.read_text()[:-cut]
                path.write_text(torn)
                play(logging_to(path, APPENDING))
                ending, *rows = path.read_text().removeprefix(torn).splitlines()
                self.assertEqual(ending, '"' if (suffix, cut) == (".csv", 10) else "")
                self.assertEqual(len(rows), 4)

    def test_a_torn_header_is_finished(self) -> None:
        path = self.folder / "log.csv"
        path.write_text("timestamp,stre")
        play(logging_to(path, APPENDING))
        self.assertEqual(frames_in(path), [0, 1, 2, 3])

    def test_a_csv_with_other_columns_is_refused_untouched(self) -> None:
        path = self.released(".csv")
        before = path.read_bytes()
        for other in (" zone-columns=1", " stamp=true"):
            with self.assertRaisesRegex(PipelineError, f'append to "{path}": its first line is'):
                play(logging_to(path, APPENDING + other))
            self.assertEqual(path.read_bytes(), before)


class Replacing(InFolder):
    def test_a_start_that_fails_leaves_the_log(self) -> None:
        path = Path(shutil.copy(RELEASED / "log-v1.csv", self.folder))
        with self.assertRaisesRegex(PipelineError, "not found"):
            play(logging_to(path, "filesrc location=/no/such/file ! pngdec ! cudasumln"))
        self.assertEqual(frames_in(path), [0, 1])

    def test_a_file_behind_stdout_is_never_emptied(self) -> None:
        (self.folder / "link").symlink_to("/dev/stdout")
        for name in ("/dev/stdout", "/dev/fd/1", "link"):
            path = self.folder / "out"
            path.write_text("kept\n")
            command = f"gst-launch-1.0 -q {METER} location={name} ! fakesink >>out"
            subprocess.run(["sh", "-ec", command], cwd=self.folder, check=True, timeout=TIMEOUT)
            lines = path.read_text().splitlines()
            self.assertEqual((lines[0], len(lines)), ("kept", 6))

    def test_a_file_behind_an_ordinary_link_is_replaced(self) -> None:
        shutil.copy(RELEASED / "log-v1.csv", self.folder / "real.csv")
        (self.folder / "latest.csv").symlink_to("real.csv")
        play(logging_to(self.folder / "latest.csv", METER))
        self.assertEqual(frames_in(self.folder / "real.csv"), [0, 1, 2, 3])

    def test_copytruncate_leaves_whole_rows_under_a_header(self) -> None:
        for suffix in SUFFIXES:
            path = self.folder / f"log{suffix}"
            play(after_frame(logging_to(path, METER), {1: partial(os.truncate, path, 0)}))
            self.assertEqual(frames_in(path), [2, 3])

    def test_setting_the_location_moves_on_even_to_a_new_file_of_the_same_name(self) -> None:
        first, second, rotated = (self.folder / name for name in ("a.csv", "b.jsonl", "old.csv"))
        pipeline = logging_to(first, METER)
        meter = pipeline.get_by_name("meter")
        actions: dict[int, Callable[[], object]] = {
            0: lambda: meter.set_property("location", str(first)),
            1: lambda: meter.set_property("location", first.rename(rotated) and str(first)),
            2: lambda: meter.set_property("location", str(second)),
        }
        play(after_frame(pipeline, actions))
        self.assertEqual([frames_in(path) for path in (rotated, first, second)], [[0, 1], [2], [3]])


class Sharing(InFolder):
    def two_meters(self, name: str, first: str, second: str) -> Gst.Pipeline:
        (self.folder / "again").unlink(missing_ok=True)
        (self.folder / "again").symlink_to(".")
        other = self.folder / "again" / name
        return Gst.parse_launch(
            f"{METER} {first} location={self.folder / name} "
            f"! cudazerocrossing {second} location={other} ! fakesink"
        )

    def test_two_meters_with_one_file_are_an_error_that_names_it(self) -> None:
        appending = "append=true log-errors=warn"
        for name, first, second in (
            ("log.csv", "", ""),
            ("log.csv", appending, appending),
            ("log.jsonl", appending, ""),
        ):
            with self.assertRaisesRegex(PipelineError, f"Another element is writing to .*{name}"):
                play(self.two_meters(name, first, second))

    def test_two_may_append_json_lines(self) -> None:
        play(self.two_meters("log.jsonl", "append=true", "append=true"))
        self.assertEqual(frames_in(self.folder / "log.jsonl"), [0, 0, 1, 1, 2, 2, 3, 3])


class CarryingOn(InFolder):
    def test_a_full_disk_gives_one_warning_and_the_video_plays_on(self) -> None:
        messages = play(logging_to(Path("/dev/full"), METER + " log-errors=warn"))
        self.assertEqual(len(messages), 5)
        [said] = warnings(messages)
        self.assertIn('"/dev/full": No space left', said)

    def test_rows_are_written_again_when_they_can_be(self) -> None:
        unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
        self.addCleanup(resource.setrlimit, resource.RLIMIT_FSIZE, unlimited)
        path = self.folder / "late" / "log.csv"

        def fill_the_disk() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 9, unlimited[1]))

        actions: dict[int, Callable[[], object]] = {
            0: path.parent.mkdir,
            1: fill_the_disk,
            2: lambda: resource.setrlimit(resource.RLIMIT_FSIZE, unlimited),
        }
        messages = play(after_frame(logging_to(path, METER + " log-errors=warn"), actions))
        self.assertEqual(len(warnings(messages)), 1)
        self.assertEqual(frames_in(path), [1, 3])

    def test_a_pipe_that_is_closed_does_not_end_the_process(self) -> None:
        reader, writer = os.pipe()
        self.addCleanup(os.close, writer)
        with subprocess.Popen(["head", "-c1"], stdin=reader, stdout=subprocess.DEVNULL):
            os.close(reader)
            launch(
                f"{NOISE.format(5000)} ! cudasumln log-errors=warn location=/dev/fd/{writer} "
                "! fakesink",
                pass_fds=[writer],
            )
