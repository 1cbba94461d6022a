"""The package cudaops with PyTorch, CuPy and JAX. With no GPU or no PyTorch this exits with 77."""

import gc
import importlib.util
import os
import sys
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np

import cudaops
from support import ROOT, Gst, run
from test_package import samples_of

CLIP = os.environ.get("CUDAOPS_TEST_CLIP")
NUMBERED = """appsrc name=in format=time block=true max-bytes=1000000
    caps=video/x-raw,format=GRAY8,width=64,height=64,framerate=30/1"""
ON_GPU = "cudaresize ! video/x-raw(memory:CUDAMemory),format=RGBP,width={0},height={0}"


def needs(module):
    return unittest.skipUnless(importlib.util.find_spec(module), f"no {module}")


def grey_frames(count, side, shares_context=True):
    """Frame n is all of the grey n % 251."""
    pipeline = Gst.parse_launch(
        f"{NUMBERED} ! {ON_GPU.format(side)} ! appsink name=out sync=false max-buffers=4"
    )
    source, sink = pipeline.get_by_name("in"), pipeline.get_by_name("out")
    if shares_context:
        cudaops.share_context(pipeline)
    pipeline.set_state(Gst.State.PLAYING)
    ahead = 3
    try:
        for n in range(count + ahead):
            source.emit("push-buffer", Gst.Buffer.new_wrapped(bytes([n % 251]) * 64 * 64))
            if n >= ahead:
                yield cudaops.Frame(sink.emit("try-pull-sample", 20 * Gst.SECOND), n - ahead)
    finally:
        pipeline.set_state(Gst.State.NULL)


def memory_in_use():
    torch.cuda.synchronize()
    free, total = torch.cuda.mem_get_info()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return np.array([pages * os.sysconf("SC_PAGESIZE"), total - free]) / 2**20


@unittest.skipUnless(CLIP, "CUDAOPS_TEST_CLIP names no short H.264 file")
class Decoded(unittest.TestCase):
    def frames(self, **options):
        return cudaops.frames(CLIP, 640, 640, border_color=0x727272, **options)

    def check(self, to_numpy, layout="CHW"):
        on_cpu = samples_of(
            f"""filesrc location="{CLIP}" ! parsebin ! nvh264dec ! video/x-raw
            ! cudaresize backend=cpu border-color=0x727272 ! video/x-raw,width=640,height=640,
            format={"RGBP" if layout == "CHW" else "RGB"},pixel-aspect-ratio=1/1"""
        )
        for frame, wanted in zip(self.frames(layout=layout), on_cpu, strict=True):
            self.assertEqual(frame.__dlpack_device__(), (2, 0))
            np.testing.assert_array_equal(to_numpy(frame), np.from_dlpack(cudaops.Frame(wanted)))

    def test_pytorch_gets_the_cpus_bytes_with_no_copy(self):
        def to_numpy(frame):
            tensor = torch.from_dlpack(frame)
            self.assertEqual(tensor.data_ptr(), torch.from_dlpack(frame).data_ptr())
            return tensor.cpu().numpy()

        self.check(to_numpy)
        self.check(to_numpy, "HWC")

    @needs("cupy")
    def test_so_does_cupy(self):
        import cupy

        def to_numpy(frame):
            array = cupy.from_dlpack(frame)
            self.assertEqual(array.data.ptr, cupy.from_dlpack(frame).data.ptr)
            return array.get()

        self.check(to_numpy)

    @needs("jax")
    def test_jax_gets_them(self):
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        import jax.numpy

        self.check(lambda frame: np.asarray(jax.numpy.from_dlpack(frame)))

    @unittest.skipUnless(np.lib.NumpyVersion(np.__version__) >= "2.1.0", "NumPy is too old")
    def test_numpy_can_ask_for_a_download(self):
        self.check(lambda frame: np.from_dlpack(frame, device="cpu"))

    @needs("torchvision")
    def test_a_model_runs_on_nvdecs_frames_with_none_on_the_host(self):
        log = Path(self.enterContext(tempfile.TemporaryDirectory())) / "log"
        debug = {"GST_DEBUG": "cudaresize:6,GST_ELEMENT_FACTORY:4", "GST_DEBUG_FILE": str(log)}
        example = ROOT / "examples/torch_model.py"
        lines = run(sys.executable, example, "--untrained", CLIP, env=os.environ | debug)
        self.assertEqual(len(lines.splitlines()), sum(1 for _ in self.frames()))
        said = log.read_text()
        self.assertRegex(said, r'creating element "nvh264\w*dec"')
        self.assertRegex(said, r"caps: video/x-raw\(memory:CUDAMemory\).*NV12")
        self.assertNotRegex(said, "copied .*(host|to the device)")


class Ordering(unittest.TestCase):
    def check_greys(self, extremes):
        found = torch.stack([torch.stack(pair) for pair in extremes]).cpu().numpy()
        np.testing.assert_array_equal(found, np.tile(np.arange(len(found))[:, None] % 251, 2))

    def test_a_busy_stream_reads_no_frame_that_was_reused(self):
        extremes = []
        with torch.cuda.stream(torch.cuda.Stream()):
            for frame in grey_frames(500, 640):
                tensor = torch.from_dlpack(frame)
                torch.cuda._sleep(2_000_000)
                extremes.append(torch.aminmax(tensor))
            self.check_greys(extremes)

    def test_an_idle_stream_reads_no_frame_that_is_unfinished(self):
        extremes, stream = [], torch.cuda.Stream()
        for frame in grey_frames(200, 2048):
            # The pipeline's streams wait for the default one.
            torch.cuda._sleep(2_000_000)
            with torch.cuda.stream(stream):
                extremes.append(torch.aminmax(torch.from_dlpack(frame)))
        torch.cuda.synchronize()
        self.check_greys(extremes)

    def test_a_thousand_tensors_outlive_their_pipeline_and_are_then_freed(self):
        before = memory_in_use()[1]
        held = [torch.from_dlpack(frame) for frame in grey_frames(1000, 640)]
        self.check_greys([torch.aminmax(tensor) for tensor in held])
        self.assertGreater(memory_in_use()[1], before + 1000)
        del held
        gc.collect()
        deadline = time.monotonic() + 60
        while memory_in_use()[1] > before + 200:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)

    def test_frames_of_another_context_are_copied(self):
        held = [torch.from_dlpack(frame) for frame in grey_frames(20, 100, shares_context=False)]
        self.assertTrue(held[0].is_contiguous())
        self.check_greys([torch.aminmax(tensor) for tensor in held])

    def test_memory_stays_flat(self):
        for frame in grey_frames(100_000, 640):
            torch.from_dlpack(frame).half()
            if frame.index == 10_000:
                early = memory_in_use()
            if frame.index == 99_999:
                growth = memory_in_use() - early
        print(f"Growth on the host and the device, in MiB: {growth}", file=sys.stderr)
        self.assertLess(growth.max(), 64)

    def test_an_attached_function_gets_the_frame_itself(self):
        def detect(frame):
            tensor = torch.from_dlpack(frame)
            self.assertEqual(tensor.data_ptr(), torch.from_dlpack(frame).data_ptr())
            return [cudaops.Box(0, 0, int(tensor.max()) // 5, 10)]

        samples = samples_of(
            f"""videotestsrc num-buffers=30 pattern=white
            ! video/x-raw,format=RGB,width=100,height=100
            ! tee name=fork ! queue ! {ON_GPU.format(100)} ! identity name=model ! redact.detections
            fork. ! queue ! cudaredact name=redact margin=0""",
            lambda pipeline: cudaops.attach(pipeline.get_by_name("model"), detect),
        )
        hidden = [(np.from_dlpack(cudaops.Frame(one))[..., 0] == 0).sum() for one in samples]
        self.assertEqual(hidden, [51 * 10] * 30)


if __name__ == "__main__":
    if not importlib.util.find_spec("torch") or not cudaops.share_context(Gst.Pipeline()):
        sys.exit(77)
    import torch

    unittest.main()
