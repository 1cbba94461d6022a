"""The events of cudastats, at its defaults, on clips that have been through a lossy encoder."""

import csv
import json
import re

from support import InFolder, fields, play, run

X264 = ("-c:v", "libx264", "-preset", "veryfast", "-threads", "1", "-g", "25")
PICTURE = "mandelbrot=s=640x360:start_scale=0.2:maxiter=200,trim=end_frame=1,format=yuv420p"
STILL = f"{PICTURE},loop=99:1"
MOVING = "testsrc2=s=640x360"


class Encoded(InFolder):
    def encode(self, source, *options):
        clip = self.folder / "clip.mkv"
        source += ",setpts=N/25/TB"
        run("ffmpeg", "-y", "-f", "lavfi", "-i", source, "-r", "25", *options, clip)
        return clip

    def events(self, clip, more=""):
        messages = play(
            f"filesrc location={clip} ! decodebin ! cudastats post-messages=false {more} ! fakesink"
        )
        self.assertEqual([one for one in messages if one.type == one.type.WARNING], [])
        return [fields(one) for one in messages]

    def freezes(self, clip):
        return [
            ((one["timestamp"] - one["duration"]) / 1e9, one["timestamp"] / 1e9)
            for one in self.events(clip)
            if one["event"] == "freeze-end"
        ]

    def test_a_still_at_200_kbit_is_one_whole_freeze(self):
        for encoder in (
            X264,
            (*X264, "-maxrate", "200k", "-bufsize", "200k", "-tune", "zerolatency"),
            ("-c:v", "mpeg2video", "-g", "25"),
        ):
            with self.subTest(encoder):
                [(start, end)] = self.freezes(self.encode(STILL, *encoder, "-b:v", "200k"))
                self.assertLessEqual(start, 0.2)
                self.assertEqual(end, 4)

    def test_a_feed_that_stops_and_goes_on_is_frozen_between(self):
        source = f"{MOVING}:d=2,loop=80:1:30"
        [(start, end)] = self.freezes(self.encode(source, *X264, "-b:v", "200k"))
        self.assertAlmostEqual(start, 1.2, delta=0.2)
        self.assertAlmostEqual(end, 4.4, delta=0.2)

    def test_a_slide_with_a_speaker_and_a_noisy_camera_are_not_frozen(self):
        speaker = f"{STILL}[slide];testsrc2=s=128x72:d=4[speaker];[slide][speaker]overlay=500:280"
        self.assertEqual(self.events(self.encode(speaker, *X264, "-b:v", "200k")), [])
        camera = f"{STILL},scale=320:180,noise=alls=6:allf=t"
        self.assertEqual(self.events(self.encode(camera, *X264, "-crf", "18")), [])

    def test_bars_are_within_two_pixels_of_cropdetects(self):
        for picture in (
            "scale=640:268,pad=640:360:0:46",
            "scale=474:360,pad=640:360:82:0",
            "scale=300:170,pad=426:240:62:34,scale=640:360",
        ):
            clip = self.encode(f"{MOVING}:d=2.2,{picture}", *X264, "-b:v", "400k")
            printed = run(
                "ffmpeg",
                "-i",
                clip,
                "-vf",
                "cropdetect=round=2,metadata=print:file=-",
                "-f",
                "null",
                "-",
            )
            theirs = dict(re.findall(r"cropdetect\.(\w+)=(\d+)", printed.decode()))
            start, end = self.events(clip)
            self.assertEqual((start["event"], start["timestamp"]), ("bars-start", 0))
            self.assertEqual((end["event"], end["duration"]), ("bars-end", 2_200_000_000))
            for ours, key in (("x", "x"), ("y", "y"), ("width", "w"), ("height", "h")):
                self.assertAlmostEqual(start[ours], int(theirs[key]), delta=2, msg=picture)

    def test_the_picture_between_bars_is_in_json_and_adds_no_column(self):
        clip = self.encode("testsrc2=s=160x66:d=2.2,pad=160:90:0:12", *X264)
        posted = self.events(clip, f"event-location={self.folder}/events.jsonl")
        lines = (self.folder / "events.jsonl").read_text().splitlines()
        self.assertEqual([json.loads(line) for line in lines], posted)
        self.assertEqual(
            [posted[0][name] for name in ("x", "y", "width", "height")], [0, 12, 160, 66]
        )
        self.events(clip, f"event-location={self.folder}/events.csv")
        with (self.folder / "events.csv").open(newline="") as file:
            self.assertEqual(
                list(csv.reader(file))[:2],
                [
                    ["event", "timestamp", "stream-time", "running-time", "duration"],
                    ["bars-start", "0", "0", "0", "0"],
                ],
            )
