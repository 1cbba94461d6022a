"""Each log of each meter holds this element's rows alone, and harms no other file or the stream."""

import fcntl
import os
import select
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path

from logs import SUFFIXES, logging_to, read_log
from support import TIMEOUT, Gst, InFolder, PipelineError, play

RELEASED = Path(__file__).with_name("released")
VIDEO = "videotestsrc pattern=black num-buffers={} ! video/x-raw,format=I420,width=64,height=48"
# Five buffers give this many rows.
LOGS = (
    (f"{VIDEO} ! cudasumln", "location", 5),
    ("audiotestsrc num-buffers={} ! cudazerocrossing", "location", 5),
    (f"{VIDEO} ! cudastats", "location", 5),
    (f"{VIDEO} ! cudastats black-duration=0", "event-location", 2),
)


def said(messages: list[Gst.Message]) -> list[str]:
    return [one.parse_warning()[0].message for one in messages if one.type == one.type.WARNING]


class EveryLog(InFolder):
    def cases(self, suffixes: tuple[str, ...] = SUFFIXES) -> Iterator[tuple[Path, str, str, int]]:
        for i, (description, log, rows) in enumerate(LOGS):
            for suffix in suffixes:
                yield self.folder / f"log{i}{suffix}", description, log, rows

    def test_a_stream_with_no_buffer_leaves_no_row_of_the_last_run(self) -> None:
        for path, description, log, rows in self.cases():
            for buffers, wanted in ((5, rows), (0, 0)):
                play(logging_to(path, description.format(buffers), log))
                self.assertEqual(len(read_log(path)), wanted, path)

    def test_a_clean_clip_leaves_no_event_of_a_faulty_one(self) -> None:
        header = "event,timestamp,stream-time,running-time,duration\n"
        for suffix, content in ((".csv", header), (".jsonl", "")):
            path = self.folder / f"events{suffix}"
            play(logging_to(path, f"{VIDEO.format(70)} ! cudastats", "event-location"))
            self.assertEqual(read_log(path)[0]["event"], "black-start")
            play(logging_to(path, f"{VIDEO.format(5)} ! cudastats", "event-location"))
            self.assertEqual(path.read_text(), content)

    def test_old_rows_go_before_a_long_window_has_its_own(self) -> None:
        path = Path(shutil.copy(RELEASED / "log-v1.csv", self.folder))
        pipeline = logging_to(path, f"{VIDEO.format(5)} ! cudasumln interval=9000000000")
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        pipeline.set_state(Gst.State.PAUSED)
        pipeline.get_state(TIMEOUT * Gst.SECOND)
        self.assertEqual(read_log(path), [])

    def test_a_pipeline_that_plays_again_keeps_its_rows(self) -> None:
        for path, description, log, rows in self.cases():
            pipeline = logging_to(path, description.format(5), log)
            for _ in range(3):
                play(pipeline)
            self.assertEqual(len(read_log(path)), 3 * rows, path)
            path.unlink()
            play(pipeline)
            self.assertEqual(len(read_log(path)), rows, path)

    def test_a_return_to_an_earlier_location_keeps_its_rows(self) -> None:
        for path, description, log, rows in self.cases():
            pipeline = logging_to(path, description.format(5), log)
            for one in (path, self.folder / "other.csv", path):
                pipeline.get_by_name("meter").set_property(log, str(one))
                play(pipeline)
            self.assertEqual(len(read_log(path)), 2 * rows, path)

    def test_a_restart_with_more_fields_keeps_the_columns_and_warns(self) -> None:
        for path, description, log, rows in self.cases((".csv",)):
            pipeline = logging_to(path, description.format(5), log)
            play(pipeline)
            pipeline.get_by_name("meter").props.stamp = True
            [warning] = said(play(pipeline))
            self.assertIn('without a column for "element"', warning)
            self.assertEqual(len(read_log(path)), 2 * rows, path)

    def test_a_file_that_is_no_log_is_refused_untouched(self) -> None:
        others = (
            b"\0\0\0\x20ftypisom\xff\xfe" * 99,
            b"timestamp,value\n1,2\n",
            b"timestamp\n",
            b'{"timestamp":1,"user":"a"}\n',
            b'{"event":"login","timestamp":1}\n',
            b"12345",
            b" " * 300 + b"notes",
        )
        for path, description, log, _ in self.cases():
            for content in others:
                path.write_bytes(content)
                for more in ("", " append=true"):
                    with self.assertRaisesRegex(PipelineError, f'"{path}" is not empty and is not'):
                        play(logging_to(path, description.format(5) + more, log))
                lenient = logging_to(path, description.format(5) + " log-errors=warn", log)
                self.assertEqual(len(said(play(lenient))), 1)
                self.assertEqual(path.read_bytes(), content)

    def test_a_file_that_is_written_after_the_start_is_refused_too(self) -> None:
        for path, description, log, _ in self.cases():
            pipeline = logging_to(
                path, description.format(5).replace(" ", " is-live=true ", 1), log
            )
            pipeline.set_state(Gst.State.PAUSED)
            path.write_text("notes\n")
            with self.assertRaisesRegex(PipelineError, "is not empty"):
                play(pipeline)
            self.assertEqual(path.read_text(), "notes\n")

    def test_a_log_that_was_torn_in_its_first_line_is_replaced(self) -> None:
        for suffix in SUFFIXES:
            path = self.folder / f"log{suffix}"
            path.write_bytes((RELEASED / f"log-v1{suffix}").read_bytes()[:20])
            play(logging_to(path, f"{VIDEO.format(5)} ! cudasumln"))
            self.assertEqual(len(read_log(path)), 5)

    def test_every_name_of_json_gives_json_lines(self) -> None:
        for path, description, log, rows in self.cases((".JSONL", ".ndjson", ".json", ".Json")):
            play(logging_to(path, description.format(5), log))
            self.assertEqual(len(read_log(path, ".jsonl")), rows, path)

    def test_rows_that_are_kept_decide_the_format(self) -> None:
        for name, suffix in (("log.json", ".csv"), ("log.txt", ".jsonl")):
            path = Path(shutil.copy(RELEASED / f"log-v1{suffix}", self.folder / name))
            play(logging_to(path, f"{VIDEO.format(5)} ! cudasumln zone-columns=2 append=true"))
            self.assertEqual(len(read_log(path, suffix)), 7)

    def test_a_pipe_with_no_reader_is_an_error_or_a_warning(self) -> None:
        for path, description, log, _ in self.cases((".csv",)):
            os.mkfifo(path)
            with self.assertRaisesRegex(PipelineError, f'"{path}" .* a pipe with no reader'):
                play(logging_to(path, description.format(5), log))
            [warning] = said(
                play(logging_to(path, description.format(5) + " log-errors=warn", log))
            )
            self.assertIn("a pipe with no reader", warning)


class FullPipe(InFolder):
    def setUp(self) -> None:
        super().setUp()
        self.path = self.folder / "pipe"
        os.mkfifo(self.path)
        self.reader = os.open(self.path, os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, self.reader)
        fcntl.fcntl(self.reader, fcntl.F_SETPIPE_SZ, 4096)
        self.pipeline = logging_to(self.path, f"{VIDEO.format(1000)} ! cudasumln")

    def test_with_warnings_the_stream_plays_on(self) -> None:
        self.pipeline.get_by_name("meter").props.log_errors = "warn"
        messages = play(self.pipeline)
        self.assertEqual(len(messages), 1001)
        self.assertIn("its reader has stopped reading", said(messages)[0])

    def test_a_reader_that_is_late_gets_every_row(self) -> None:
        lines = []

        def read() -> None:
            os.set_blocking(self.reader, True)
            with open(self.reader, closefd=False) as pipe:
                lines.extend(pipe)

        late = threading.Timer(1.2, read)
        self.pipeline.set_state(Gst.State.PAUSED)
        late.start()
        play(self.pipeline)
        late.join()
        self.assertEqual(len(lines), 1001)

    def test_the_pipeline_can_still_be_stopped(self) -> None:
        probe = os.open(self.path, os.O_WRONLY)
        self.addCleanup(os.close, probe)
        self.pipeline.set_state(Gst.State.PLAYING)
        while (
            self.pipeline.get_bus().timed_pop(Gst.SECOND // 5)
            or select.select([], [probe], [], 0)[1]
        ):
            pass
        self.assertEqual(self.pipeline.set_state(Gst.State.NULL), Gst.StateChangeReturn.SUCCESS)
        self.assertIn(b"\n0,0,0,", os.read(self.reader, 4096))


class Released(InFolder):
    def test_the_logs_of_cudastats_are_kept_and_added_to(self) -> None:
        for stamp in ("", "-stamped"):
            for suffix in SUFFIXES:
                figures, events = (
                    Path(shutil.copy(RELEASED / f"{kind}{stamp}-v1{suffix}", self.folder))
                    for kind in ("figures", "events")
                )
                before = {path: (path.read_bytes(), read_log(path)) for path in (figures, events)}
                messages = play(
                    f"{VIDEO.format(70)} ! cudastats append=true interval=1000000000 bins=2 "
                    f"zone-columns=2 stamp={bool(stamp)} location={figures} "
                    f"event-location={events} ! fakesink"
                )
                self.assertEqual(said(messages), [])
                for path, (content, rows) in before.items():
                    self.assertTrue(path.read_bytes().startswith(content))
                    added = read_log(path)[len(rows) :]
                    self.assertEqual(len(added), 3 if path == figures else 4)
                    self.assertEqual([list(row) for row in added], [list(rows[0])] * len(added))
