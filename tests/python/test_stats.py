"""cudastats beside FFmpeg's filters on a lossy clip, and its logs."""

import csv
import json
import re

import numpy as np

from support import InFolder, fields, launch, play, run

# Two seconds of motion, then black, another scene, a freeze of that, and a third.
CLIP = (
    "testsrc2=size=320x180:duration=2[a];color=black:size=320x180:duration=2.4[b];"
    "mandelbrot=size=320x180:end_pts=20,trim=duration=1,tpad=stop_mode=clone:stop_duration=2.6[c];"
    "testsrc2=size=320x180:duration=1,negate[d];[a][b][c][d]concat=n=4,format=yuv420p"
)


def ffmpeg_metadata(clip, filters):
    """Each key, with the times and values that it has."""
    printed = run(
        "ffmpeg", "-i", clip, "-vf", f"{filters},metadata=print:file=-", "-f", "null", "-"
    )
    found = {}
    for frame in printed.decode().split("frame:")[1:]:
        time = float(re.search(r"pts_time:(\S+)", frame)[1])
        for key, value in re.findall(r"lavfi\.(\S+)=(\S+)", frame):
            found.setdefault(key, []).append((time, float(value)))
    return found


class Stats(InFolder):
    def test_figures_and_events_are_ffmpegs(self):
        clip = self.folder / "clip.mkv"
        run("ffmpeg", "-f", "lavfi", "-i", CLIP, "-c:v", "libx264", "-bf", "0", "-crf", "20", clip)
        ours = [
            fields(one)
            for one in play(f"filesrc location={clip} ! decodebin ! cudastats ! fakesink")
        ]
        theirs = ffmpeg_metadata(clip, "signalstats,blackdetect,freezedetect,scdet")
        for name, key in (("mean", "YAVG"), ("min", "YMIN"), ("max", "YMAX"), ("motion", "YDIF")):
            figures = [one[name] for one in ours if name in one]
            wanted = [value for _, value in theirs[f"signalstats.{key}"]]
            np.testing.assert_allclose(figures, wanted, rtol=1e-5, atol=1e-9, err_msg=name)
        for event, key, count in (
            ("black-start", "black_start", 1),
            ("black-end", "black_end", 1),
            ("freeze-start", "freezedetect.freeze_start", 2),
            ("freeze-end", "freezedetect.freeze_end", 2),
            ("scene-change", "scd.time", 3),
        ):
            times = [one["timestamp"] / 1e9 for one in ours if one.get("event") == event]
            self.assertEqual(len(times), count, event)
            np.testing.assert_allclose(times, [value for _, value in theirs[key]], err_msg=event)

    def test_events_have_a_log_of_their_own(self):
        for _ in range(2):
            launch(
                "videotestsrc num-buffers=75 pattern=black ! video/x-raw,framerate=25/1 "
                "! cudastats name==1+1 location=figures.jsonl event-location=events.csv bins=2 "
                "interval=9000000000 append=true stamp=true ! fakesink",
                cwd=self.folder,
            )
        with (self.folder / "events.csv").open(newline="") as file:
            rows = [(row["event"], row["duration"], row["element"]) for row in csv.DictReader(file)]
        starts = [(f"{state}-start", "0", "'=1+1") for state in ("black", "freeze")]
        ends = [(f"{state}-end", "3000000000", "'=1+1") for state in ("black", "freeze")]
        self.assertEqual(rows, 2 * (starts + ends))
        lines = (self.folder / "figures.jsonl").read_text().splitlines()
        self.assertEqual([json.loads(line)["histogram"] for line in lines], 2 * [[5760000, 0]])

    def test_one_file_cannot_be_both_logs(self):
        with self.assertRaisesRegex(AssertionError, "Another element is writing"):
            launch(
                "videotestsrc ! cudastats location=a event-location=a ! fakesink", cwd=self.folder
            )
