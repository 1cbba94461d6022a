"""examples/check_archive.py, with two worker processes on loopback."""

import csv
import os
import signal
import subprocess
import sys
import time

from distributed import LocalCluster

from support import ROOT, TIMEOUT, InFolder, launch, run

SCRIPT = (sys.executable, ROOT / "examples/check_archive.py")


class Archive(InFolder):
    def setUp(self):
        super().setUp()
        self.files = self.folder / "archive"
        (self.files / "day 2").mkdir(parents=True)

    def add_clip(self, name, source, size="width=64,height=64"):
        launch(
            f"videotestsrc {source} ! video/x-raw,format=I420,{size},framerate=25/1 "
            "! jpegenc ! matroskamux ! filesink location=new",
            cwd=self.folder,
        )
        return (self.folder / "new").rename(self.files / name)

    def report(self):
        with (self.folder / "events.csv").open(newline="") as file:
            return [
                (row["file"], row["event"], row["start"], row["end"])
                for row in csv.DictReader(file)
            ]

    def test_one_report_has_events_and_damage_and_a_second_run_skips_what_is_done(self):
        self.add_clip("=black!.mkv", "num-buffers=60 pattern=black")
        self.add_clip("day 2/fine.mkv", "num-buffers=60")
        short = self.add_clip("short.mkv", "num-buffers=100")
        short.write_bytes(short.read_bytes()[: short.stat().st_size // 3])
        (self.files / "text.mkv").write_text("These are not pictures.\n" * 20)
        self.assertIn(b"Checked 4 files, skipped 0", run(*SCRIPT, "archive", cwd=self.folder))
        first = self.report()
        self.assertEqual(
            [row[:2] if row[1] == "error" else row for row in first if row[1] != "warning"],
            [
                ("'=black!.mkv", "black", "0.0", "2.4"),
                ("day 2/fine.mkv", "none", "", ""),
                ("short.mkv", "error"),
                ("text.mkv", "error"),
            ],
        )

        with (self.folder / "events.csv.done").open("a") as journal:
            journal.write('\n{"torn')
        self.add_clip("day 2/fine.mkv", "num-buffers=61")
        self.assertIn(b"Checked 3 files, skipped 1", run(*SCRIPT, "archive", cwd=self.folder))
        self.assertEqual(self.report(), first)

    def test_each_state_is_one_row_and_only_a_picture_is_frozen(self):
        scenes = (
            "testsrc2=s=160x90:d=1,tpad=stop_mode=clone:stop_duration=2.2[a];"
            "color=black:s=160x90:d=2.4[b];color=white:s=160x90:d=2.4[c];"
            "testsrc2=s=160x66:d=3,pad=160:90:0:12[d];[a][b][c][d]concat=n=4"
        )
        run("ffmpeg", "-f", "lavfi", "-i", scenes, "-c:v", "mjpeg", self.files / "faults.mkv")
        run(*SCRIPT, "archive", cwd=self.folder)
        self.assertEqual(
            [row[1:] for row in self.report()],
            [
                ("freeze", "0.96", "3.2"),
                ("scene-change", "3.2", ""),
                ("black", "3.2", "5.6"),
                ("scene-change", "5.6", ""),
                ("flat", "5.6", "8.0"),
                ("scene-change", "8.0", ""),
                ("bars", "8.0", "11.0"),
            ],
        )
        self.assertIn("The picture is 160x66 at 0,12.", (self.folder / "events.csv").read_text())

    def test_a_state_that_an_error_cuts_short_has_its_end(self):
        clip = self.add_clip("short.mkv", "num-buffers=200 pattern=black")
        clip.write_bytes(clip.read_bytes()[: clip.stat().st_size // 2])
        run(*SCRIPT, "archive", cwd=self.folder)
        black, error = (row for row in self.report() if row[1] != "warning")
        self.assertEqual((black[1:], error[1]), (("black", "0.0", error[2]), "error"))

    def test_longer_sound_and_a_late_start_are_no_damage_but_a_hole_is(self):
        picture, sound = "-f lavfi -i testsrc2=s=64x64:d=4", "-f lavfi -i sine=d=7"
        for command in (
            f"{picture} -vf select='lt(t,1)+gte(t,3)' -fps_mode passthrough hole.mkv",
            f"{picture} -output_ts_offset 10 late.mkv",
            f"{picture} {sound} long.mp4",
            f"{sound} sound.wav",
        ):
            run("ffmpeg", "-nostdin", *command.split(), cwd=self.files)
        run(*SCRIPT, "archive", cwd=self.folder)
        self.assertEqual(
            self.report(),
            [
                ("hole.mkv", "warning", "1.0", "3.0"),
                ("late.mkv", "none", "", ""),
                ("long.mp4", "none", "", ""),
                ("sound.wav", "error", "", ""),
            ],
        )

    def test_a_transport_stream_that_ends_within_a_packet_is_damaged(self):
        for suffix in ("m2ts", "ts"):
            whole = self.files / f"whole.{suffix}"
            run("ffmpeg", "-nostdin", "-f", "lavfi", "-i", "testsrc2=s=64x64:d=4", whole)
            (self.files / f"cut.{suffix}").write_bytes(whole.read_bytes()[: 1 << 16])
        run(*SCRIPT, "archive", cwd=self.folder)
        self.assertEqual(
            [row[:2] for row in self.report() if row[1] != "warning"],
            [
                ("cut.m2ts", "error"),
                ("cut.ts", "error"),
                ("whole.m2ts", "none"),
                ("whole.ts", "none"),
            ],
        )

    def test_a_killed_worker_costs_only_a_retry(self):
        clip = self.add_clip("clip0.mkv", "num-buffers=100", "width=640,height=360")
        for i in range(1, 8):
            os.link(clip, self.files / f"clip{i}.mkv")
        with (
            LocalCluster(
                n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
            ) as cluster,
            subprocess.Popen(
                [*SCRIPT, "archive", "--scheduler", cluster.scheduler_address],
                cwd=self.folder,
                stderr=subprocess.PIPE,
            ) as client,
        ):
            while not (
                busy := [one for one in list(cluster.scheduler.workers.values()) if one.processing]
            ):
                self.assertIsNone(client.poll())
                time.sleep(0.005)
            os.kill(busy[0].pid, signal.SIGKILL)
            self.assertIn(b"Checking", client.communicate(timeout=TIMEOUT)[1])
        self.assertEqual(client.returncode, 0)
        self.assertEqual(self.report(), [(f"clip{i}.mkv", "none", "", "") for i in range(8)])
