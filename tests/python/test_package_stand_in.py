"""The package's tensors in CUDA memory, on the stand-in driver whose path is the first argument.

That driver puts off a stream's copies until something waits for them. Its kernels do nothing, so
the frames here are only uploaded.
"""

import ctypes
import sys
import time
import unittest
from ctypes import byref, c_int32, c_int64, c_size_t, c_void_p

import numpy as np

# From now on it is the libcuda.so.1 that everything opens.
driver = ctypes.CDLL(sys.argv.pop(1))

import cudaops
from support import TIMEOUT, Gst
from test_package import pixels_of, samples_of

SOURCE = "videotestsrc num-buffers=3 pattern=ball ! video/x-raw,format={},width=50,height=40"
UPLOAD = " ! cudaresize name=upload ! video/x-raw(memory:CUDAMemory)"
pointer_in = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        *((name, c_int32) for name in ("device_type", "device_id", "dimensions", "type")),
        *((name, ctypes.POINTER(c_int64 * 3)) for name in ("shape", "strides")),
    )


def call(name, *arguments):
    result = getattr(driver, name)(*arguments)
    assert result == 0, f"{name} returned {result}"


class Consumer:
    """Reads as a framework does: on a stream of its own, in the device's primary context."""

    def __init__(self, device):
        self.device, context, self.stream = device, c_void_p(), c_void_p()
        call("cuInit", 0)
        call("cuDevicePrimaryCtxRetain", byref(context), device)
        call("cuCtxPushCurrent_v2", context)
        call("cuStreamCreate", byref(self.stream), 0)

    def take(self, frame, **options):
        self.capsule = frame.__dlpack__(stream=self.stream.value, **options)
        return Tensor.from_address(pointer_in(self.capsule, b"dltensor"))

    def read(self, frame, **options):
        tensor = self.take(frame, **options)
        assert (
            (tensor.device_type, tensor.device_id) == frame.__dlpack_device__() == (2, self.device)
        )
        shape, strides = np.array(tensor.shape[0]), np.array(tensor.strides[0])
        size = int((shape - 1) @ strides) + 1
        host = np.empty(size, np.uint8)
        # A CUDA_MEMCPY2D of one row, from the device to the host.
        source, target = (0, 0, 2, 0, tensor.data, 0, size), (0, 0, 1, host.ctypes.data, 0, 0, size)
        call("cuMemcpy2DAsync_v2", (c_size_t * 16)(*source, *target, size, 1), self.stream)
        return np.lib.stride_tricks.as_strided(host, shape, strides)


class StandIn(unittest.TestCase):
    def frames(self, prepare, video_format="RGBP"):
        return list(map(cudaops.Frame, samples_of(SOURCE.format(video_format) + UPLOAD, prepare)))

    def test_a_frame_of_the_primary_context_is_shared_and_any_other_is_copied(self):
        for device, prepare, is_shared in (
            (0, cudaops.share_context, True),
            (1, lambda pipeline: cudaops.share_context(pipeline, 1), True),
            (
                0,
                lambda pipeline: cudaops.attach(pipeline.get_by_name("upload"), lambda _: []),
                True,
            ),
            (0, lambda _: None, False),
        ):
            for video_format in ("RGBP", "RGB"):
                with self.subTest(video_format, device=device, is_shared=is_shared):
                    consumer, frames = Consumer(device), self.frames(prepare, video_format)
                    wanted = pixels_of(SOURCE.format(video_format))
                    np.testing.assert_array_equal(list(map(consumer.read, frames)), wanted)
                    np.testing.assert_array_equal(consumer.read(frames[0], copy=True), wanted[0])
                    first, kept = consumer.take(frames[0]).data, consumer.capsule
                    self.assertEqual(consumer.take(frames[0]).data == first, is_shared, kept)

    def test_the_host_can_ask_for_a_frame(self):
        class OnHost(cudaops.Frame):
            def __dlpack__(self, **_options):
                return super().__dlpack__(dl_device=(1, 0))

        samples = samples_of(SOURCE.format("RGBP") + UPLOAD)
        found = [np.from_dlpack(OnHost(sample)) for sample in samples]
        np.testing.assert_array_equal(found, pixels_of(SOURCE.format("RGBP")))

    def test_a_dropped_tensor_is_freed_after_the_consumers_queued_work(self):
        [sample, *_] = samples_of(SOURCE.format("RGB") + UPLOAD, cudaops.share_context)
        buffer, consumer = sample.get_buffer(), Consumer(0)
        before = buffer.mini_object.refcount
        first_row = consumer.take(cudaops.Frame(sample)).data
        pinned = c_void_p()
        call("cuMemAllocHost_v2", byref(pinned), c_size_t(150))
        source, target = (0, 0, 2, 0, first_row, 0, 150), (0, 0, 1, pinned.value, 0, 0, 150)
        call("cuMemcpy2DAsync_v2", (c_size_t * 16)(*source, *target, 150, 1), consumer.stream)
        wanted = pixels_of(SOURCE.format("RGB") + " ! cudaresize backend=cpu")[0][0].tobytes()
        self.assertEqual(buffer.mini_object.refcount, before + 1)
        del consumer.capsule
        deadline = time.monotonic() + TIMEOUT
        while buffer.mini_object.refcount > before:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.001)
        self.assertEqual(ctypes.string_at(pinned, 150), wanted)

    def test_a_device_that_is_not_there_is_named(self):
        with self.assertRaisesRegex(cudaops.Error, "no CUDA device 2"):
            cudaops.frames(__file__, device="cuda:2")
        self.assertTrue(cudaops.share_context(Gst.Pipeline()))


if __name__ == "__main__":
    unittest.main()
