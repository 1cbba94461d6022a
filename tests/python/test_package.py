"""The package cudaops, with NumPy on the CPU."""

import gc
import math
import os
import re
import subprocess
import sys

import numpy as np

import cudaops
from cudaops import Box
from footage import KINDS, scene, write_footage
from support import ROOT, TIMEOUT, Gst, InFolder, run

CHANNELS = {"RGB": "RGB", "BGR": "BGR", "RGBP": "RGB", "BGRP": "BGR", "RGBA": "RGBA", "GRAY8": "G"}


def samples_of(description, prepare=lambda pipeline: None):
    """All that reaches an appsink at its end."""
    pipeline = Gst.parse_launch(f"{description} ! appsink name=out sync=false emit-signals=true")
    samples = []

    def keep(sink):
        samples.append(sink.emit("pull-sample"))
        return Gst.FlowReturn.OK

    pipeline.get_by_name("out").connect("new-sample", keep)
    prepare(pipeline)
    try:
        cudaops.run(pipeline)
    except cudaops.Error as error:
        error.samples = samples
        raise
    return samples


def pixels_of(description, prepare=lambda pipeline: None):
    return [np.from_dlpack(cudaops.Frame(one)) for one in samples_of(description, prepare)]


def run_program(text, **environment):
    return subprocess.run(
        [sys.executable, "-c", text],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )


class Frames(InFolder):
    def clip(self, name="clip.mp4", options="-frames:v 12 -pix_fmt yuv420p"):
        command = f"ffmpeg -nostdin -f lavfi -i testsrc2=160x90:25 {options}"
        run(*command.split(), self.folder / name)
        return self.folder / name

    def test_any_footage_comes_upright_and_in_sdr(self):
        write_footage(self.folder / "footage", map(scene, range(4)))
        for kind in KINDS:
            with self.subTest(kind):
                clip = self.folder / f"footage/{kind}.mp4"
                frames = list(cudaops.frames(clip, width=320, layout="HWC", device="cpu"))
                self.assertEqual(len(frames), 2 if kind == "interlaced" else 4)
                error = np.abs(np.from_dlpack(frames[0]) - np.asarray(scene(0), float))
                self.assertLess(error.mean(), 30 if "hdr" in kind else 4)

    def test_every_frame_comes_with_its_time_and_stays_valid(self):
        clip = self.clip('a "b" #1 100% é!.mp4')
        frames = list(cudaops.frames(str(clip), device="cpu"))
        self.assertEqual([frame.index for frame in frames], list(range(12)))
        np.testing.assert_allclose([frame.time for frame in frames], np.arange(12) / 25, atol=1e-9)
        held = [np.from_dlpack(frame) for frame in cudaops.frames(clip.as_uri(), device="cpu")]
        gc.collect()
        copies = [
            np.from_dlpack(one).copy() for one in cudaops.frames(clip, layout="HWC", device="cpu")
        ]
        np.testing.assert_array_equal(np.moveaxis(held, 1, 3), copies)
        self.assertEqual(len({copy.tobytes() for copy in copies}), 12)

    def test_a_letterbox_has_its_colour_and_is_undone(self):
        frame = next(cudaops.frames(self.clip(), 64, 64, device="cpu", border_color=0x727374))
        pixels = np.from_dlpack(frame)
        self.assertEqual((pixels.shape, pixels.dtype), ((3, 64, 64), np.uint8))
        self.assertEqual(pixels[:, 13, 5].tolist(), [0x72, 0x73, 0x74])
        box = frame.to_source(Box(16, 23, 32, 41, "cat", 0.5))
        np.testing.assert_allclose([box.x0, box.y0, box.x1, box.y1], [40, 22.5, 80, 67.5])
        self.assertEqual((box.label, box.score), ("cat", 0.5))
        self.assertEqual(frame.to_source(Box(0, 0, 64, 64)), Box(0, 0, 160, 90))

    def test_a_turn_is_undone(self):
        frame = next(cudaops.frames(self.clip(), device="cpu", video_direction="90r"))
        self.assertEqual(frame.to_source(Box(10, 20, 30, 60)), Box(20, 60, 60, 80))

    def test_bad_arguments_are_refused_at_once(self):
        clip = self.clip()
        for arguments, kind, cause in (
            ({"layout": "NCHW"}, ValueError, "layout"),
            ({"device": "gpu"}, ValueError, "device"),
            ({"device": "cuda:99"}, cudaops.Error, "GPU|device 99"),
            ({"width": 0}, ValueError, "width"),
            ({"height": 6.5}, TypeError, "float"),
            ({"method": "cubic"}, ValueError, "catrom"),
            ({"crop_left": -1}, ValueError, "crop_left"),
            ({"colour": 1}, TypeError, "colour"),
        ):
            with self.subTest(arguments), self.assertRaisesRegex(kind, cause):
                cudaops.frames(clip, **arguments)
        with self.assertRaisesRegex(FileNotFoundError, r"absent\.mp4"):
            cudaops.frames(self.folder / "absent.mp4")

    def test_a_file_without_whole_video_is_an_error(self):
        whole = self.clip().read_bytes()
        (self.folder / "torn.mp4").write_bytes(whole[: len(whole) // 2])
        (self.folder / "empty.mp4").touch()
        (self.folder / "words.mp4").write_text("These are no pictures.\n" * 100)
        self.clip("sound.m4a", "-f lavfi -i sine=d=0.1 -vn")
        for name in ("torn.mp4", "empty.mp4", "words.mp4", "sound.m4a"):
            with self.subTest(name), self.assertRaisesRegex(cudaops.Error, name):
                list(cudaops.frames(self.folder / name, device="cpu"))

    def test_a_demuxers_error_that_is_lost_leaves_no_one_waiting(self):
        clip = self.clip()
        clip.write_bytes(clip.read_bytes()[:2000])
        pipeline = Gst.parse_launch(f"filesrc location={clip} ! qtdemux ! fakesink")
        pipeline.get_bus().set_sync_handler(lambda *_: Gst.BusSyncReply.DROP)
        with self.assertRaisesRegex(cudaops.Error, "no stream that can be read"):
            cudaops.run(pipeline)

    def test_a_file_that_is_cut_short_gives_its_frames_and_a_warning(self):
        clip = self.clip("torn.mkv", "-frames:v 50 -pix_fmt yuv420p")
        clip.write_bytes(clip.read_bytes()[: clip.stat().st_size // 2])
        with self.assertWarnsRegex(RuntimeWarning, r"torn\.mkv.*of 2\.0.*cut short"):
            self.assertIn(len(list(cudaops.frames(clip, device="cpu"))), range(5, 37))

    def test_leaving_the_loop_closes_the_file(self):
        clip = self.clip()

        def is_open():
            paths = (f"/proc/self/fd/{name}" for name in os.listdir("/proc/self/fd"))
            return str(clip.resolve()) in map(os.path.realpath, paths)

        for _ in cudaops.frames(clip, device="cpu"):
            self.assertTrue(is_open())
            break
        self.assertFalse(is_open())

    def test_a_program_ends_cleanly_with_frames_and_tensors_in_hand(self):
        start = f"""import cudaops, numpy, signal
frames = cudaops.frames({str(self.clip())!r}, device="cpu")
held = numpy.from_dlpack(next(frames)), next(frames).__dlpack__()
"""
        for end, last_line in (
            ("", ""),
            ("[next(frames).__dlpack__(), 1 / 0]", "ZeroDivisionError: division by zero"),
            ("for frame in frames: signal.raise_signal(signal.SIGINT)", "KeyboardInterrupt"),
        ):
            with self.subTest(end):
                result = run_program(start + end)
                self.assertEqual(result.stderr.strip().split("\n")[-1], last_line)
                self.assertIn(result.returncode, (1, -2) if end else (0,))


class Tensors(InFolder):
    def test_each_format_has_its_channels_at_any_width(self):
        colour = dict(zip("ARGB", (255, 10, 100, 200), strict=True))
        source = "videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xff0a64c8"
        for name, channels in CHANNELS.items():
            with self.subTest(name):
                [pixels] = pixels_of(f"{source} ! video/x-raw,format={name},width=7,height=5")
                if name == "GRAY8":
                    self.assertEqual((pixels.shape, len(np.unique(pixels))), ((5, 7), 1))
                    continue
                wanted = np.tile([colour[one] for one in channels], (5, 7, 1))
                is_planar = name.endswith("P")
                np.testing.assert_array_equal(
                    np.moveaxis(pixels, 0, 2) if is_planar else pixels, wanted
                )

    def test_memory_is_shared_unless_a_copy_is_asked_for(self):
        [sample] = samples_of(
            "videotestsrc num-buffers=1 ! video/x-raw,format=RGBP,width=7,height=5"
        )

        class Copying(cudaops.Frame):
            def __dlpack__(self, **_options):
                return super().__dlpack__(copy=True)

        first, second = (np.from_dlpack(cudaops.Frame(sample)) for _ in range(2))
        copy = np.from_dlpack(Copying(sample))
        self.assertTrue(np.shares_memory(first, second))
        self.assertFalse(np.shares_memory(first, copy))
        self.assertEqual(copy.strides, (35, 7, 1))
        np.testing.assert_array_equal(copy, first)

    def test_a_frame_is_freed_with_its_last_tensor_or_capsule(self):
        [sample] = samples_of("videotestsrc num-buffers=1 ! video/x-raw,format=RGB")
        buffer = sample.get_buffer()
        before = buffer.mini_object.refcount
        held = [np.from_dlpack(cudaops.Frame(sample)), cudaops.Frame(sample).__dlpack__()]
        self.assertEqual(buffer.mini_object.refcount, before + len(held))
        del held
        self.assertEqual(buffer.mini_object.refcount, before)

    def test_what_is_no_tensor_is_refused(self):
        [sample] = samples_of("videotestsrc num-buffers=1 ! video/x-raw,format=NV12")
        with self.assertRaisesRegex(BufferError, "NV12.*RGBP"):
            np.from_dlpack(cudaops.Frame(sample))
        with self.assertRaisesRegex(BufferError, "device"):
            cudaops.Frame(sample).__dlpack__(dl_device=(2, 0))
        caps = Gst.Caps.from_string("video/x-raw,format=RGB,width=64,height=64")
        short = Gst.Sample.new(Gst.Buffer.new_wrapped(bytes(100)), caps, None, None)
        with self.assertRaisesRegex(BufferError, "100"):
            np.from_dlpack(cudaops.Frame(short))
        with self.assertRaisesRegex(ValueError, "raw video"):
            cudaops.Frame(samples_of("audiotestsrc num-buffers=1")[0])
        with self.assertRaisesRegex(TypeError, "Sample"):
            cudaops.Frame(None)


class Attach(InFolder):
    WHITE = "videotestsrc num-buffers=30 pattern=white ! video/x-raw,format=RGB,width=160,height=80"
    REDACT = f"""{WHITE} ! tee name=fork ! queue ! cudaresize backend=cpu
        ! video/x-raw,width=80,height=80 ! identity name=model ! redact.detections
        fork. ! queue ! cudaredact name=redact margin=0 hold=0 look-ahead=0 backend=cpu {{}}"""

    def redact(self, function, every=1, properties=""):
        return pixels_of(
            self.REDACT.format(properties),
            lambda pipeline: cudaops.attach(pipeline.get_by_name("model"), function, every),
        )

    def test_boxes_land_on_their_own_frames(self):
        def detect(frame):
            self.assertEqual(np.from_dlpack(frame).shape, (80, 80, 3))
            self.assertAlmostEqual(frame.time, frame.index / 30)
            yield Box(-5, 60, 200, 99, "below the picture")
            yield Box(0, 20, 80, 60, "doubtful", 0.2)
            if frame.index == 29:
                yield Box(10.5, 30, np.float32(19.5), 40, "face", 0.9)

        frames = self.redact(detect, properties="min-confidence=0.5")
        wanted = np.full((30, 80, 160, 3), 255)
        wanted[29, 20:40, 20:40] = 0
        np.testing.assert_array_equal(frames, wanted)

    def test_only_every_nth_frame_goes_on(self):
        seen = []
        samples = samples_of(
            f"{self.WHITE} ! identity name=model",
            lambda pipeline: cudaops.attach(
                pipeline.get_by_name("model"), lambda frame: seen.append(frame.index) or [], every=7
            ),
        )
        self.assertEqual(seen, [0, 7, 14, 21, 28])
        self.assertEqual([round(30 * cudaops.Frame(one).time) for one in samples], seen)

    def test_a_fault_is_an_error_and_no_frame_leaves_bare(self):
        for fault, cause in (
            (lambda: 1 / 0, "ZeroDivisionError"),
            (lambda: sys.exit("Enough."), "Enough"),
            (lambda: [Box(0, 0, math.nan, 5)], "not finite"),
            (lambda: [Box(0, 0, 5, 5, score=math.inf)], "not finite"),
            (lambda: [Box(9, 0, 5, 5)], "backward"),
            (lambda: [Box(0, 0, 5, 5, label=3)], "label"),
            (lambda: [(0, 0, 5, 5)], "not a cudaops.Box"),
            (lambda: None, "None"),
        ):
            with self.subTest(cause):

                def detect(frame, fault=fault):
                    return [Box(10, 30, 20, 40)] if frame.index < 5 else fault()

                with self.assertRaisesRegex(cudaops.Error, f"model.*{cause}") as caught:
                    self.redact(detect)
                for sample in caught.exception.samples:
                    self.assertEqual(np.from_dlpack(cudaops.Frame(sample))[20:40, 20:40].max(), 0)

    def test_a_program_may_end_while_its_pipeline_plays(self):
        result = run_program("""import cudaops, threading
from gi.repository import Gst
Gst.init([])
pipeline = Gst.parse_launch("videotestsrc ! identity name=model ! fakesink")
is_running = threading.Event()
cudaops.attach(pipeline.get_by_name("model"), lambda frame: is_running.set() or [])
pipeline.set_state(Gst.State.PLAYING)
is_running.wait()""")
        self.assertEqual((result.returncode, result.stderr), (0, ""))


class Package(InFolder):
    def test_it_says_how_to_get_a_missing_plugin(self):
        result = run_program(
            "import cudaops; cudaops.frames('clip.mp4')",
            GST_PLUGIN_PATH="",
            GST_PLUGIN_SYSTEM_PATH="",
            GST_REGISTRY=str(self.folder / "registry.bin"),
        )
        self.assertRegex(result.stderr, "does not find the cudaops plugin.*GST_PLUGIN_PATH")

    def test_it_has_the_plugins_version(self):
        [version] = re.findall('^version = "(.*)"', (ROOT / "pyproject.toml").read_text(), re.M)
        self.assertEqual(version, Gst.Plugin.load_by_name("cudaops").get_version())
