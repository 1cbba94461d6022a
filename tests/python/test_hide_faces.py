"""examples/hide-faces, judged by what FFmpeg finds in its result."""

import json
import os
import subprocess

import numpy as np
from PIL import Image

from footage import KINDS, watch, write_footage
from make_samples import portrait
from support import ROOT, TIMEOUT, InFolder, run

PLACE = "+48.8577+002.2950/"
SIZE = (240, 136)
FRAMES = 4


def face(frame):
    return portrait(8 * frame).resize(SIZE)


def eye(frames, n):
    """The mean of the dark pupil."""
    return frames[n, 56:59, 12 * n + 51 : 12 * n + 54].mean()


class HideFaces(InFolder):
    def hide(self, *arguments, **environment):
        return subprocess.run(
            [ROOT / "examples/hide-faces", *arguments],
            cwd=self.folder,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )

    def ffmpeg(self, options):
        return run("ffmpeg", "-nostdin", *options.split(), cwd=self.folder)

    def tagged_clip(self, name, cover="-map 2 -c:v:1 copy -disposition:v:1 attached_pic"):
        """A face, with two sound tracks, a cover picture, and tags on the file and its tracks."""
        face(0).save(self.folder / "cover.jpg")
        self.ffmpeg(
            "-loop 1 -t 0.2 -i cover.jpg -f lavfi -i sine=440:d=0.2:r=48000 -i cover.jpg "
            f"-map 0 -map 1 -map 1 {cover} -c:v:0 libx264 -c:a aac -metadata location={PLACE} "
            "-metadata title=Montmartre -metadata:s title=Montmartre "
            f"-metadata creation_time=2001-02-03T04:05:06Z {name}"
        )

    def probe(self, name):
        options = "-v error -show_streams -show_format -of json"
        return json.loads(run("ffprobe", *options.split(), name, cwd=self.folder))

    def test_any_footage_comes_out_upright_in_bt709_with_the_face_hidden(self):
        write_footage(self.folder / "footage", map(face, range(FRAMES)))
        plain = watch(self.folder / "footage/plain.mp4", *SIZE).frames
        for kind in KINDS:
            with self.subTest(kind):
                result = self.hide(f"footage/{kind}.mp4", f"{kind}.mp4")
                self.assertIn(f"Found faces on {FRAMES} of {FRAMES} frames", result.stderr)
                seen = watch(self.folder / f"{kind}.mp4", *SIZE)
                self.assertAlmostEqual(seen.aspect, SIZE[0] / SIZE[1], delta=0.01)
                self.assertEqual((len(seen.frames), seen.transfer), (FRAMES, "bt709"))
                for n in range(FRAMES):
                    self.assertGreater(eye(seen.frames, n), eye(plain, n) + 30)
                # The house is far from the face. HDR's colours depend on the tone curve.
                change = np.abs(seen.frames - plain)[:, :, 180:].mean()
                self.assertLess(change, 50 if "hdr" in kind else 5)

    def test_the_sound_is_kept_and_no_cover_place_or_other_tag(self):
        self.tagged_clip("in.mp4")
        self.tagged_clip("in.mkv", "-attach cover.jpg -metadata:s:t mimetype=image/jpeg")
        secrets = ((self.folder / "cover.jpg").read_bytes()[-200:], b"Montmartre")
        for name in ("in.mp4", "in.mkv"):
            with self.subTest(name):
                self.assertIn("Sound tracks kept: 2", self.hide(name, f"{name}.mp4").stderr)
                before, after = ((self.folder / one).read_bytes() for one in (name, f"{name}.mp4"))
                for secret in secrets:
                    self.assertIn(secret, before)
                    self.assertNotIn(secret, after)
                for words in ("48.8577", "2001-02-03"):
                    self.assertIn(words, str(self.probe(name)))
                    self.assertNotIn(words, str(self.probe(f"{name}.mp4")))
                for box in (b"covr", b"loci", b"\xa9xyz", b"xmpmeta"):
                    self.assertNotIn(box, after)
                kinds = [track["codec_type"] for track in self.probe(f"{name}.mp4")["streams"]]
                self.assertCountEqual(kinds, ["video", "audio", "audio"])
                tone = np.frombuffer(self.ffmpeg(f"-i {name}.mp4 -ac 1 -f f32le -"), np.float32)
                pitch = np.abs(np.fft.rfft(tone)).argmax() * 48000 / len(tone)
                self.assertAlmostEqual(pitch, 440, delta=5)

    def test_it_takes_files_of_any_name_and_properties_and_can_leave_the_sound_out(self):
        self.tagged_clip("in.mp4")
        source, result = self.folder / 'a "b" ! c=d.mp4', self.folder / "-e f!.mp4"
        (self.folder / "in.mp4").rename(source)
        self.assertEqual(self.hide("--no-sound", source, result, "style=fill").returncode, 0)
        self.assertEqual(len(self.probe(result)["streams"]), 1)
        self.assertLess(watch(result, *SIZE).frames[:, 50:90, 45:85].max(), 24)

    def test_it_takes_a_detector_of_the_users_own_and_shows_its_progress(self):
        self.tagged_clip("in.mp4")
        (self.folder / "mine.py").write_text(
            "import cudaops, numpy\n"
            "def detect(frame):\n"
            "    _, height, width = numpy.from_dlpack(frame).shape\n"
            "    return [cudaops.Box(width * 0.8, 0, width, height)]\n"
        )
        result = self.hide("--detector", "mine.py", "in.mp4", "out.mp4", "style=fill")
        self.assertRegex(result.stderr, r"(?s)Frame 1\b.*on 5 of 5 frames")
        frames = watch(self.folder / "out.mp4", *SIZE).frames
        self.assertLess(frames[:, :, 192:].max(), 24)
        self.assertGreater(frames[:, :, :160].mean(), 60)

    def test_it_writes_nothing_that_it_could_not_check(self):
        self.tagged_clip("in.mp4")
        self.ffmpeg("-i in.mp4 -map 0:a:0 -map 0:v:1 -c copy sound.mp4")
        Image.new("RGB", SIZE).save(self.folder / "still.png")
        (self.folder / "torn.xml").write_text("<?xml version='1.0'?><opencv_storage><cascade>")
        (self.folder / "raises.py").write_text("def detect(frame): return 1 / 0")
        (self.folder / "empty.py").touch()
        for arguments, environment, cause in (
            (["in.mp4", "--detector=raises.py"], {}, "ZeroDivisionError"),
            (["in.mp4", "--detector=empty.py"], {}, "no function detect"),
            (["in.mp4", "--detector=torn.xml"], {}, "SyntaxError"),
            (["still.png"], {}, "a picture"),
            (["cover.jpg"], {}, "a picture"),
            (["sound.mp4"], {}, "no video"),
            (["absent.mp4"], {}, "absent.mp4"),
            (["in.mp4", "stile=fill"], {}, "stile"),
            (["in.mp4"], {"CASCADE": "torn.xml"}, "torn.xml"),
        ):
            with self.subTest(cause):
                result = self.hide(arguments[0], "out.mp4", *arguments[1:], **environment)
                self.assertEqual(result.returncode, 1)
                self.assertIn(cause, result.stderr)
                self.assertNotIn("Traceback", result.stderr)
                self.assertFalse((self.folder / "out.mp4").exists())

    def test_it_overwrites_no_file(self):
        self.tagged_clip("in.mp4")
        before = (self.folder / "in.mp4").read_bytes()
        self.assertIn("exists", self.hide("in.mp4", "in.mp4").stderr)
        self.assertEqual((self.folder / "in.mp4").read_bytes(), before)
